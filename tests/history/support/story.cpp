#include "tests/history/support/story.h"

#include "tests/support/words/worded.h"

#include <fmt/format.h>

namespace relaylens::test {
namespace {

using namespace replication;
using namespace std::chrono_literals;

void lag_behind_large_transaction(Fleet& fleet, history::Writer& writer) {
    const WallTime committed = fleet.snapshot.time - 1s;
    fleet.record(writer, 30, [&](int poll) {
        fleet.set_lag(3, 1s * (poll + 1));
        fleet.channel(3).transactions_behind = 120 * (poll + 1);
        fleet.channel(3).status.workers = {{.gtid = fleet.server(1).identity + ":101"}, {}};
        if (poll == 3)
            fleet.diagnose(3,
                           {.reason =
                                reason::Sentences{
                                    "db3 is applying a transaction of 900,000 rows on shop.items.",
                                    {{fmt::format("It runs UPDATE items SET owner = '{}'", secret_value)}}},
                            .cause = Cause::LargeTransaction,
                            .transaction = fleet.server(1).identity + ":101",
                            .tables = {"shop.items"},
                            .repair = {{step::SetVariable{"replica_parallel_workers", "16"}}}});
        if (poll == 10)
            fleet.snapshot.findings.emplace_back(lagging_finding(fleet.server(3), fleet.channel(3))).since =
                fleet.snapshot.time;
    });
    const history::StreamActivity activity{
        .identity = fleet.server(1).identity,
        .tables = {{.minute = committed,
                    .schema = "shop",
                    .table = "items",
                    .transactions = 1,
                    .updated = 900'000,
                    .bytes = 184 << 20}},
        .transactions = {{.time = committed,
                          .file = "bin.000001",
                          .position = 4711,
                          .gtid = fleet.server(1).identity + ":101",
                          .kind = "large",
                          .tables = {"shop.items"},
                          .rows = 900'000,
                          .bytes = 184 << 20,
                          .duration = 12s,
                          .statement = fmt::format("UPDATE items SET owner = '{}'", secret_value)}}};
    writer.write({}, std::array{activity, activity});
    fleet.snapshot.findings.pop_back();
    fleet.replicate(3, 1);
}

void fail_on_duplicate(Fleet& fleet, history::Writer& writer) {
    const std::string message = fmt::format(
        "Could not execute Write_rows event on table shop.users; Duplicate entry '{}' for key 'users.email'",
        secret_value);
    fleet.channel(2).status.applier = ThreadState::Error;
    fleet.channel(2).status.applier_error = {1062, message};
    fleet.channel(2).health = Health::Error;
    fleet.server(2).errant = gtid::GtidSet::parse(fleet.server(2).identity + ":1");
    auto& finding = fleet.add_finding(2, "applier-error", Severity::Critical, "");
    finding.details = worded("The applier of db2 has failed.", {{message}, {"It stays stopped."}},
                             "START REPLICA FOR CHANNEL 'east';");
    finding.tables = {"shop.users"};

    fleet.record(writer, 10);
    fleet.snapshot.findings.pop_back();
    fleet.server(2).errant = {};
    fleet.replicate(2, 1);
}

void restart_elsewhere(Fleet& fleet, history::Writer& writer) {
    fleet.server(3).contact = Contact::Unreachable;
    fleet.server(3).problem = "db3 refuses the connection";
    fleet.record(writer, 10);
    fleet.server(3).contact = Contact::Connected;
    fleet.server(3).problem.clear();
    fleet.server(3).address = "10.0.0.3:3306";
    fleet.settings(3).started = fleet.snapshot.time - 2s;
    fleet.settings(3).binlog_format = "MIXED";
}

void fail_over(Fleet& fleet) {
    fleet.server(2).channels.clear();
    fleet.server(2).health = Health::Source;
    fleet.server(2).takes_writes = true;
    fleet.server(1).takes_writes = false;
    fleet.replicate(1, 2);
    fleet.replicate(3, 2);
}

} // namespace

void record_story(const std::filesystem::path& file, WallTime start) {
    history::Writer writer(file);
    Fleet fleet(2, start);
    fleet.snapshot.servers.push_back({.key = ServerKey{9},
                                      .name = "backup",
                                      .address = "backup:3306",
                                      .contact = Contact::Seen,
                                      .channels = {{.source = fleet.server(1).key}}});
    fleet.add_finding(3, "single-threaded-applier", Severity::Advice, "db3 applies with one thread.");
    fleet.record(writer, 20);
    lag_behind_large_transaction(fleet, writer);
    fleet.record(writer, 10);
    fail_on_duplicate(fleet, writer);
    fleet.record(writer, 10);
    restart_elsewhere(fleet, writer);
    fleet.record(writer, 10, [&](int poll) { fleet.settings(1).started += poll % 2 == 0 ? 1s : -1s; });
    fleet.snapshot.time += 30s;
    fleet.snapshot.servers.pop_back();
    fail_over(fleet);
    fleet.record(writer, 50);
}

} // namespace relaylens::test
