#include "app/demo/sandbox.h"
#include "models/base/text.h"
#include "models/items/job_runner.h"
#include "tests/bench/browser/driven_window.h"
#include "tests/bench/browser/repeated_log.h"
#include "tests/bench/browser/tour.h"
#include "ui/events/filter_edit.h"
#include "ui/events/open_log.h"
#include "ui/theme/text.h"

#include <QApplication>
#include <QPushButton>
#include <QScrollBar>
#include <QTest>
#include <QThreadPool>

#include <fcntl.h>
#include <fmt/format.h>

namespace relaylens::bench {
namespace {

using namespace Qt::StringLiterals;
using std::filesystem::path;

constexpr std::uint64_t no_limit = UINT64_MAX;

class Bench : DrivenWindow {
public:
    Bench() {
        server_.query("CREATE DATABASE sbtest; USE sbtest; CREATE TABLE a (id INT PRIMARY KEY, n INT);"
                      "CREATE TABLE b LIKE a; CREATE TABLE huge LIKE a; CREATE TABLE live LIKE a");
        uuid_ = server_.query_value("SELECT @@server_uuid");
        fmt::println("  {:<44}{:>8}{:>8}{:>8}{:>8}   {}", "Milliseconds", "wall", "CPU", "stall", "its CPU",
                     "target");
    }

    void sysbench_gigabyte() {
        server_.query("CREATE USER sbtest@localhost; GRANT ALL ON sbtest.* TO sbtest@localhost");
        sysbench("prepare");
        server_.rotate_binlog();
        sysbench("run");
        const path log = sandbox_.folder() / "sysbench.000001";
        const std::uint64_t count = write_repeated_log(server_.rotate_binlog(), log, no_limit, 1 << 30);
        fmt::println("1 GB of sysbench oltp_write_only, {}", format_count(count, "transaction"));
        const Cost ours = open(log, count);

        const UniqueFd nowhere(::open("/dev/null", O_WRONLY | O_CLOEXEC));
        Launch peer = server_.client("mysqlbinlog", {"-v", log});
        peer.output_fd = nowhere.get();
        const Cost before = cost_so_far();
        require(run_process(peer));
        const Cost theirs = cost_so_far() - before;
        fmt::println(
            "  mysqlbinlog -v takes {:.0f} and {:.0f} of CPU: {:.1f} and {:.1f} times as long (target 30)",
            theirs.wall, theirs.cpu, theirs.wall / ours.wall, theirs.cpu / ours.cpu);

        meter_.report(
            "row history", "1000", [&] { view_.findChild<QPushButton*>(u"historyButton"_s)->click(); },
            [&] { return searched_all() && QThreadPool::globalInstance()->activeThreadCount() == 0; });
        meter_.report(
            "first matches of a value", "at once", [&] { card_.filter_edit().apply(u"row.@1 = 5001"_s); },
            [&] { return listed() > 0; });
        filter("row.@1 = 5000", "1000");
        filter("nowhere", "1000");
        activity(count);
        std::filesystem::remove(log);
    }

    void ten_million() {
        constexpr std::uint64_t count = 10'000'000;
        const path log = sandbox_.folder() / "small.000001";
        write_repeated_log(small_transactions(), log, count, no_limit);
        fmt::println("Ten million transactions, {}", format_bytes(std::filesystem::file_size(log)));
        const double base = close();
        open(log, count);
        fmt::println("  {:.1f} bytes of memory each, over {:.0f} MB (target 64, over 200)",
                     (resident_megabytes() - base) * (1 << 20) / count, base);
        go_to("go to a GTID", uuid_ + ":7654321", 7'654'320);
        go_to("go to a time", format_iso(list_.transactions().transaction_at(9'876'543)->record.time),
              9'876'543);
        meter_.report(
            "select all", "",
            [&] {
                QTest::keyClick(&list_, Qt::Key_A, Qt::ControlModifier);
                window_.repaint();
            },
            [] { return true; });
        for (const char* text : {"table:b", "type:delete", "size > 1MB"})
            filter(text, "200");
        activity(count);
        meter_.report(
            "sort by size", "",
            [&] { list_.sort_by(items::TransactionListModel::Size, Qt::DescendingOrder); },
            [&] { return listed() == count; });
        meter_.report(
            "scroll through them in 100 leaps", "", [] {},
            [&, leap = 0]() mutable {
                list_.verticalScrollBar()->setValue(++leap * (list_.verticalScrollBar()->maximum() / 100));
                list_.viewport()->repaint();
                return leap == 100;
            });
        std::filesystem::remove(log);
    }

    void five_million_rows() {
        server_.rotate_binlog();
        server_.query("SET cte_max_recursion_depth = 5000; INSERT INTO sbtest.huge "
                      "WITH RECURSIVE s (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM s WHERE n < 4999) "
                      "SELECT x.n * 5000 + y.n, y.n FROM s x, s y WHERE x.n < 1000 ORDER BY 1");
        const path log = server_.rotate_binlog();
        fmt::println("One transaction of five million rows, {}",
                     format_bytes(std::filesystem::file_size(log)));
        const double base = close();
        meter_.report("index it", "", [&] { view_.open_files({log}); }, [&] { return listed() == 1; });
        meter_.report("open it", "200", [] {}, [&] { return first_value() == u"0"; });
        const QAbstractItemModel& outline = *tree_.model();
        meter_.until([] {}, [&] { return !outline.index(0, 0).data().toString().contains(u"still"); });
        QModelIndex node = tree_.currentIndex().parent().parent().parent();
        meter_.report(
            "open its last row", "", [] {},
            [&] {
                for (; outline.rowCount(node) > 0; tree_.setCurrentIndex(node))
                    node = outline.index(outline.rowCount(node) - 1, 0, node);
                tree_.expand(node);
                return first_value() == u"4999999";
            });
        fmt::println("  {:.1f} MB more memory (target 100)", resident_megabytes() - base);
    }

    void stream() {
        // A server commits too slowly, so it is given a long binlog to send.
        constexpr std::uint64_t count = 800'000;
        server_.query("INSERT INTO sbtest.live VALUES (0, 0)");
        meter_.until([&] { view_.open_server(server_.definition()); }, [&] { return listed() > 0; });
        card_.log()->session().stop_and_wait();
        const path log = small_transactions();
        write_repeated_log(log, log, count, no_limit);
        fmt::println("A stream");
        const std::uint64_t before = listed();
        const Cost cost = meter_.report(
            "follow 800,000 transactions", "stall 50", [&] { view_.open_server(server_.definition()); },
            [&] { return listed() >= before + count; });
        fmt::println("  {:.0f} transactions a second (target 50,000)",
                     static_cast<double>(count) * 1000 / cost.wall);

        const auto connection = server_.connect();
        std::vector<double> delays;
        for (int id = 1'000'000; id < 1'000'050; ++id) {
            connection->query(fmt::format("INSERT INTO sbtest.live VALUES ({}, 0)", id));
            delays.push_back(meter_.until([] {}, [&] { return first_value() == QString::number(id); }).wall);
        }
        std::ranges::sort(delays);
        fmt::println("  commit to visible row, 50 times: median {:.0f}, longest {:.0f} (target 150)",
                     delays[delays.size() / 2], delays.back());

        const path other = server_.binlog_files().front();
        const auto open_transaction = [&](std::string_view name, const std::string& place) {
            meter_.until([&] { view_.open_files({other}); }, [] { return true; });
            meter_.report(
                name, "1000", [&] { view_.open_transaction(server_.definition(), place); },
                [&] { return !card_.log()->awaited() && list_.currentIndex().isValid(); });
            meter_.report("  and show its values", "", [] {}, [&] { return !first_value().isEmpty(); });
        };
        const log::IndexedTransaction late = *list_.transactions().transaction_at(count * 9 / 10);
        const log::FilePosition cached = late.place();
        open_transaction("open a cached transaction, from nothing", place_text(cached));
        open_transaction("the same by its GTID", binlog::id_text(late.id()));
        open_transaction("the same by its time", format_iso(late.record.time));
        close();
        open_transaction("open one that is not cached", place_text(cached));
    }

private:
    static void require(const ProcessResult& result) {
        if (result.status != 0)
            throw Error(result.output + result.errors);
    }

    void sysbench(const char* command) {
        require(run_process({"sysbench",
                             {"oltp_write_only", "--mysql-socket=" + server_.socket().string(), "--tables=4",
                              "--table-size=10000", "--events=5000", "--time=0", command}}));
    }

    path small_transactions() {
        server_.rotate_binlog();
        server_.query("USE sbtest; INSERT INTO a VALUES (1, 1); INSERT INTO b VALUES (1, 1), (2, 2);"
                      "UPDATE a SET n = 2; DELETE FROM a; DELETE FROM b");
        return server_.rotate_binlog();
    }

    /// Returns the memory in use afterwards.
    double close() {
        card_.filter_edit().apply({});
        Q_EMIT card_.erase_clicked();
        items::wait_for_jobs();
        QApplication::processEvents();
        items::wait_for_jobs();
        return resident_megabytes();
    }

    Cost open(const path& log, std::uint64_t count) {
        const Cost start = cost_so_far();
        meter_.report(
            "first rows", "150", [&] { view_.open_files({log}); }, [&] { return !first_value().isEmpty(); });
        meter_.report("index the rest", "", [] {}, [&] { return listed() == count; });
        return cost_so_far() - start;
    }

    void filter(const char* text, std::string_view target) {
        meter_.report(
            *text ? fmt::format("filter {}", text) : "no filter", target,
            [&] { card_.filter_edit().apply(theme::qt(text)); }, [&] { return searched_all(); });
    }

    /// Of the whole log.
    void activity(std::uint64_t count) {
        filter("", "");
        meter_.report(
            "Activity", "", [&] { click_tab(u"Activity"_s); }, [&] { return activity_counts(count); });
        click_tab(u"Events"_s);
    }

    void go_to(std::string_view name, const std::string& place, int row) {
        meter_.report(
            name, "10", [&] { Q_EMIT card_.place_entered(theme::qt(place)); },
            [&] { return list_.currentIndex().row() == row; });
    }

    demo::Sandbox sandbox_;
    demo::Server& server_ = sandbox_.start();
    std::string uuid_;
};

} // namespace
} // namespace relaylens::bench

int main(int argc, char** argv) try {
    using relaylens::bench::Bench;
    const QApplication application(argc, argv);
    relaylens::theme::apply();
    const QStringList wanted = QApplication::arguments().mid(1);
    if (wanted.size() == 2 && wanted[0] == u"tour") {
        relaylens::bench::tour(wanted[1].toStdString());
        return 0;
    }
    Bench bench;
    for (const auto& [name, part] : {std::pair{"sysbench", &Bench::sysbench_gigabyte},
                                     {"many", &Bench::ten_million},
                                     {"huge", &Bench::five_million_rows},
                                     {"stream", &Bench::stream}}) {
        if (wanted.contains(QLatin1StringView(name)))
            (bench.*part)();
    }
} catch (const std::exception& error) {
    fmt::println(stderr, "{}", error.what());
    return 1;
}
