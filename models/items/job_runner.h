#pragma once

#include <QFuture>

#include <expected>
#include <functional>
#include <memory>
#include <stop_token>

namespace relaylens::items {

/// What work returned, or the message of what it threw, in plain text.
template <typename Value>
using Result = std::expected<Value, QString>;

/// Runs work off the GUI thread, and delivers its result on it. Only the GUI thread calls it. The rules:
///
/// - Work owns all that it uses, so it never captures `this`. Delivery may use the runner's owner.
/// - A runner's jobs run one at a time, and are delivered in order.
/// - Cancelling triggers their stop token, and none of them is delivered after it. They hold up no later job.
/// - Destroying the runner cancels. Neither waits, so a job that hangs cannot freeze the window.
/// - Cancelled work is still run, and gives up by its token. A save that ignores the token is thus never
///   lost: the program ends, with its windows gone, only after `wait_for_jobs`.
class JobRunner {
public:
    JobRunner() = default;
    JobRunner(const JobRunner&) = delete;
    JobRunner& operator=(const JobRunner&) = delete;
    ~JobRunner() { stop_.request_stop(); }

    /// `work` takes a stop token, and `deliver` its Result.
    template <typename Work, typename Deliver>
    void start(Work work, Deliver deliver) {
        enqueue([work = std::move(work), deliver = std::move(deliver)](const std::stop_token& stop) mutable {
            return Delivery([deliver = std::move(deliver), result = attempt(work, stop)]() mutable {
                deliver(std::move(result));
            });
        });
    }

    /// For a job that makes the earlier ones stale.
    template <typename Work, typename Deliver>
    void restart(Work work, Deliver deliver) {
        cancel();
        start(std::move(work), std::move(deliver));
    }

    void cancel();
    /// Whether a delivery is still to come.
    bool busy() const { return pending_ > 0; }

private:
    using Delivery = std::move_only_function<void()>;

    static auto attempt(const auto& work, const std::stop_token& stop) -> Result<decltype(work(stop))> {
        try {
            if constexpr (std::is_void_v<decltype(work(stop))>) {
                work(stop);
                return {};
            } else {
                return work(stop);
            }
        } catch (const std::exception& error) {
            return std::unexpected(QString::fromUtf8(error.what()));
        }
    }

    void enqueue(std::move_only_function<Delivery(const std::stop_token&)> job);

    std::stop_source stop_;
    QFuture<void> last_ = QtFuture::makeReadyVoidFuture();
    int pending_ = 0;
};

/// Lets go of `object` on another thread, as its destructor may wait for a thread or for the disk.
void dispose(std::shared_ptr<const void> object);

/// Blocks until all work has ended and all that is stale is disposed of. The application's destructor calls
/// it, while work can still use fonts and the session bus.
void wait_for_jobs();

} // namespace relaylens::items
