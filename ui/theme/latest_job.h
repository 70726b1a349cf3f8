#pragma once

#include <QThreadPool>

#include <functional>
#include <stop_token>

namespace relaylens::theme {

/// Runs work on another thread and hands its outcome to this one. New work cancels the old, whose outcome
/// is dropped. Destruction cancels and waits.
class LatestJob : public QObject {
    Q_OBJECT

public:
    /// Runs on the job's own thread, the GUI's.
    using Delivery = std::function<void()>;
    using Work = std::function<Delivery(const std::stop_token&)>;

    LatestJob();
    ~LatestJob() override;

    void start(Work work);
    void cancel();
    bool busy() const { return busy_; }

Q_SIGNALS:
    /// The work threw. `message` is plain text.
    void failed(const QString& message);

private:
    std::stop_source stop_;
    bool busy_ = false;
    QThreadPool pool_;
};

} // namespace relaylens::theme
