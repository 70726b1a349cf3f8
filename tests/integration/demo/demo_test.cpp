#include "app/demo/demo.h"
#include "app/demo/replication.h"
#include "models/findings/diagnosis.h"
#include "models/topology/graph.h"
#include "tests/support/monitoring/snapshot_waiter.h"
#include "tests/support/wait_until.h"

#include <gmock/gmock.h>

namespace relaylens::demo {
namespace {

using test::wait_until;
using testing::HasSubstr;

/// The tests share one demo, and each leaves it healthy.
class DemoTest : public testing::Test {
protected:
    static void SetUpTestSuite() {
        demo.emplace(std::stop_token(), DemoOptions{.spike_after = std::nullopt});
    }
    static void TearDownTestSuite() { demo.reset(); }

    void TearDown() override {
        for (const auto& incident : incidents) {
            demo->heal(incident.id);
            await(incident.id, Phase::Idle);
        }
        for (const auto* replica : demo->topology().servers().subspan(1)) {
            wait_until_caught_up(*replica, source);
            EXPECT_EQ(errant_gtids(*replica), "");
            EXPECT_EQ(replica->query("SELECT * FROM shop.coupons").rows,
                      source.query("SELECT * FROM shop.coupons").rows);
            EXPECT_EQ(replica->query_value("SELECT @@super_read_only"), "1");
        }
    }

    static void await(Incident incident, Phase phase) {
        EXPECT_TRUE(wait_until([&] { return demo->status(incident).phase == phase; }));
        EXPECT_EQ(demo->status(incident).failure, "");
    }

    static void stage(Incident incident) {
        demo->stage(incident);
        await(incident, Phase::Active);
    }

    static std::string executed(const Server& server) {
        return server.query_value("SELECT @@global.gtid_executed");
    }

    /// What `having` has executed and `lacking`, asked afterwards, has not.
    static std::string difference(const Server& having, const Server& lacking) {
        return lacking.query_value("SELECT GTID_SUBTRACT('" + executed(having) +
                                   "', @@global.gtid_executed)");
    }

    std::string errant_gtids(const Server& replica) const { return difference(replica, source); }

    /// The first diagnosis of that replica that has a cause.
    static replication::Diagnosis cause_on(const Server& replica) {
        const auto servers = demo->topology().servers();
        test::SnapshotWaiter watch({servers.begin(), servers.end()});
        watch.until([](const auto& snapshot) {
            return std::ranges::all_of(snapshot.servers, replication::is_answering);
        });
        const auto snapshot = watch.until([&](const auto& seen) {
            const auto& diagnosis = test::channel_in(seen, replica).diagnosis;
            return diagnosis && diagnosis->cause;
        });
        return *test::channel_in(*snapshot, replica).diagnosis;
    }

    static inline std::optional<Demo> demo;
    const Server& source = demo->topology().source();
    const Server& reports = demo->topology().chained_replica();
};

TEST_F(DemoTest, TheShopWritesEveryKindOfChange) {
    const auto log = [&] {
        return run_process(source.client("mysqlbinlog", {"-v", "--base64-output=DECODE-ROWS",
                                                         source.binlog_files().front()}))
            .output;
    };
    ASSERT_TRUE(wait_until([&] { return log().contains("\nUPDATE items SET stock"); }));
    const auto text = log();
    for (const char* change : {"### INSERT INTO `shop`.`orders`", "### UPDATE `shop`.`orders`",
                               "\"tracking\"", "\nDELETE FROM carts", "\nALTER TABLE bestsellers"})
        EXPECT_TRUE(text.contains(change)) << change;
    EXPECT_THAT(source
                    .query("SELECT digest_text FROM performance_schema.events_statements_summary_by_digest "
                           "WHERE sum_errors > 0 AND schema_name = 'shop'")
                    .rows,
                testing::IsEmpty());
}

TEST_F(DemoTest, ALockMakesTheApplierWait) {
    stage(Incident::ReplicaLock);
    EXPECT_TRUE(wait_until([&] {
        return demo->topology().direct_replica().query_value(
                   "SELECT COUNT(*) FROM performance_schema.data_lock_waits") != "0";
    }));
    const auto diagnosis = cause_on(demo->topology().direct_replica());
    EXPECT_EQ(diagnosis.cause, replication::Cause::LockWait);
    EXPECT_THAT(diagnosis.tables, testing::ElementsAre("shop.items"));
    EXPECT_THAT(diagnosis.repair.sql(), HasSubstr("KILL"));
}

TEST_F(DemoTest, AStalledLinkHoldsBackTransactionsWhileStatusLooksFine) {
    const auto& replica = demo->topology().linked_replica();
    stage(Incident::StalledLink);
    source.query("INSERT INTO shop.coupons VALUES ('STALLED', 5, 'test')");
    wait_until_caught_up(demo->topology().direct_replica(), source);
    EXPECT_TRUE(wait_until([&] { return replica_status(replica, "Seconds_Behind_Source") == "0"; }));
    EXPECT_EQ(replica_status(replica, "Replica_IO_Running"), "Yes");
    EXPECT_EQ(replica.query_value("SELECT COUNT(*) FROM shop.coupons WHERE code = 'STALLED'"), "0");
    EXPECT_EQ(cause_on(replica).cause, replication::Cause::Network);
    EXPECT_EQ(cause_on(reports).cause, replication::Cause::Upstream);
}

TEST_F(DemoTest, AnErrantWriteIsOnOneReplicaOnly) {
    stage(Incident::ErrantWrite);
    EXPECT_THAT(errant_gtids(reports), HasSubstr(reports.query_value("SELECT @@server_uuid")));
}

TEST_F(DemoTest, ADuplicateKeyStopsTheApplier) {
    stage(Incident::DuplicateKey);
    EXPECT_TRUE(wait_until([&] { return replica_status(reports, "Last_SQL_Errno") == "1062"; }));
}

TEST_F(DemoTest, HealingKeepsARepairMadeByHand) {
    stage(Incident::DuplicateKey);
    ASSERT_TRUE(wait_until([&] { return replica_status(reports, "Replica_SQL_Running") == "No"; }));
    reports.query("SET GLOBAL super_read_only = OFF; SET sql_log_bin = 0; "
                  "DELETE FROM shop.coupons WHERE issued_by = 'analyst'; START REPLICA");
    wait_until_caught_up(reports, source);
}

TEST_F(DemoTest, AFailureToStageIsReportedAndCanBeRetried) {
    source.query("RENAME TABLE shop.coupons TO shop.hidden");
    wait_until_caught_up(reports, source);
    demo->stage(Incident::ErrantWrite);
    ASSERT_TRUE(wait_until([&] { return demo->status(Incident::ErrantWrite).phase == Phase::Idle; }));
    EXPECT_THAT(demo->status(Incident::ErrantWrite).failure, HasSubstr("shop.coupons"));
    EXPECT_EQ(reports.query_value("SELECT @@super_read_only"), "1");
    source.query("RENAME TABLE shop.hidden TO shop.coupons");
    wait_until_caught_up(reports, source);
    stage(Incident::ErrantWrite);
}

TEST_F(DemoTest, AllIncidentsAtOnceHeal) {
    for (const auto& incident : incidents)
        demo->stage(incident.id);
    for (const auto& incident : incidents)
        await(incident.id, incident.ends_by_itself ? Phase::Idle : Phase::Active);
    EXPECT_EQ(source.query_value("SELECT COUNT(*) FROM shop.price_history"), "500000");
}

TEST(DemoStart, CanBeCancelled) {
    std::stop_source stop;
    stop.request_stop();
    EXPECT_THROW(Demo(stop.get_token()), Cancelled);
}

} // namespace
} // namespace relaylens::demo
