#include "models/base/error.h"
#include "models/items/job_runner.h"
#include "tests/window/driving/driving.h"
#include "tests/window/views/suites.h"

#include <QThread>

#include <atomic>
#include <latch>

namespace relaylens::test {

using items::JobRunner;
using items::Result;
using namespace Qt::StringLiterals;

class JobRunnerTest : public QObject {
    Q_OBJECT

    /// Work that ignores its token, as a call to a dead disk does.
    static auto hang_until(const std::shared_ptr<std::latch>& released) {
        return [released](const std::stop_token&) { released->wait(); };
    }

private Q_SLOTS:
    void jobs_run_and_are_delivered_in_order_even_past_a_failure() {
        JobRunner runner;
        const auto count = std::make_shared<int>(0);
        QStringList delivered;
        for (int job = 0; job < 4; ++job)
            runner.start(
                [count](const std::stop_token&) {
                    if (++*count == 2)
                        throw Error("no");
                    return QThread::isMainThread() ? -1 : *count;
                },
                [&](const Result<int>& result) {
                    QVERIFY(QThread::isMainThread());
                    delivered << (result ? QString::number(*result) : result.error());
                });
        QVERIFY(runner.busy() && delivered.isEmpty());
        EVENTUALLY(!runner.busy());
        QCOMPARE(delivered.join(u' '), u"1 no 3 4"_s);
    }

    void a_hung_job_holds_up_neither_its_successor_nor_destruction() {
        const auto released = std::make_shared<std::latch>(1);
        int stale = 0;
        bool fresh = false;
        {
            JobRunner runner;
            runner.start(hang_until(released), [&](const Result<void>&) { ++stale; });
            runner.restart([](const std::stop_token&) {}, [&](const Result<void>&) { fresh = true; });
            std::ignore = eventually([&] { return fresh; });
            runner.start(hang_until(released), [&](const Result<void>&) { ++stale; });
        }
        released->count_down();
        items::wait_for_jobs();
        QVERIFY(fresh);
        QCOMPARE(stale, 0);
    }

    void a_save_that_was_waiting_outlives_its_runner_and_sees_the_stop() {
        const auto released = std::make_shared<std::latch>(1);
        const auto ran_stopped = std::make_shared<std::atomic<bool>>();
        {
            JobRunner runner;
            runner.start(hang_until(released), [](const Result<void>&) {});
            runner.start([ran_stopped](const std::stop_token& stop) { *ran_stopped = stop.stop_requested(); },
                         [](const Result<void>&) {});
        }
        released->count_down();
        items::wait_for_jobs();
        QVERIFY(*ran_stopped);
    }

    void a_result_that_goes_stale_on_its_way_is_freed_on_another_thread() {
        const auto freed_elsewhere = std::make_shared<std::atomic<bool>>();
        const auto made = std::make_shared<std::latch>(1);
        bool delivered = false;
        JobRunner runner;
        runner.start(
            [freed_elsewhere](const std::stop_token&) {
                return std::shared_ptr<void>(
                    nullptr, [freed_elsewhere](void*) { *freed_elsewhere = !QThread::isMainThread(); });
            },
            [&](const auto&) { delivered = true; });
        runner.start([made](const std::stop_token&) { made->count_down(); }, [](const Result<void>&) {});
        made->wait();
        runner.cancel();
        items::wait_for_jobs();
        QVERIFY(*freed_elsewhere && !delivered);
    }
};

std::unique_ptr<QObject> job_runner_suite() {
    return std::make_unique<JobRunnerTest>();
}

} // namespace relaylens::test

#include "job_runner_test.moc"
