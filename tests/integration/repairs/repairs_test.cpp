#include "app/demo/replication.h"
#include "tests/support/flavours.h"
#include "tests/support/repairs/repair_trial.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace relaylens::test {
namespace {

using namespace testing;

class Repairs : public TestWithParam<demo::Flavour> {
protected:
    /// Customer 7 has drifted to the address that the source then gives to customer 512.
    void stop_on_a_duplicate(const std::string& also_on_source = "DO 0") {
        pair_->reset();
        pair_->source().query(R"(
            CREATE TABLE customers (id INT PRIMARY KEY, email VARCHAR(40) UNIQUE, name VARCHAR(40));
            CREATE TABLE orders (id INT PRIMARY KEY, customer INT,
                FOREIGN KEY (customer) REFERENCES customers (id) ON DELETE CASCADE);
            INSERT INTO customers VALUES (7, 'seven@x', 'Ann'); INSERT INTO orders VALUES (1, 7))");
        ASSERT_EQ(pair_->settle(), 0U);
        pair_->drift("UPDATE customers SET email = 'taken@x'");
        pair_->source().query("INSERT INTO customers VALUES (512, 'taken@x', 'Bob');" + also_on_source);
        ASSERT_EQ(pair_->settle(), 1062U);
    }

    std::string script(std::size_t repair = 0) { return pair_->why().at("repairs").at(repair).at("sql"); }
    std::string refusal() { return pair_->why().at("repairs").at(0).at("consequence"); }

    void expect_repaired(const std::string& sql) {
        const auto client = pair_->run(pair_->replica_server(), sql);
        ASSERT_EQ(client.status, 0) << sql << client.errors;
        EXPECT_EQ(pair_->settle(), 0U);
        EXPECT_EQ(Pair::data_of(pair_->replica()), Pair::data_of(pair_->source()));
    }

    void expect_refused(const std::string& sql, const std::string& reason, const std::string& user = "root") {
        const auto state = [this] {
            return std::pair(Pair::data_of(pair_->replica()), pair_->settings_of(pair_->replica()));
        };
        const auto before = state();
        for (const bool force : {false, true}) {
            EXPECT_THAT(pair_->run(pair_->replica_server(), sql, force, user).errors, HasSubstr(reason));
            EXPECT_EQ(state(), before) << reason;
            EXPECT_FALSE(pair_->is_applying());
        }
    }

    void a_row_in_the_way_is_restored_as_it_was_then() {
        stop_on_a_duplicate("UPDATE customers SET name = 'Anne', email = 'later@x' WHERE id = 7");
        const auto answer = pair_->why();
        EXPECT_EQ(answer.at("server"), pair_->replica_server().address());
        EXPECT_THAT(answer.at("summary").get<std::string>(), HasSubstr("email = taken@x"));
        const std::string sql = answer.at("repairs").at(0).at("sql");
        EXPECT_THAT(sql,
                    AllOf(HasSubstr("seven@x"), Not(HasSubstr("later@x")), Not(HasSubstr("DELETE IGNORE"))));
        expect_repaired(sql);
    }

    void what_goes_wrong_leaves_all_as_it_was() {
        stop_on_a_duplicate();
        const auto sql = script();
        expect_refused(sql, "denied", "cannot_write");
        pair_->drift("INSERT INTO customers VALUES (8, 'seven@x', 'Eve')");
        expect_refused(sql, "Nothing was changed");
        pair_->drift("DELETE FROM customers WHERE id = 8; UPDATE customers SET name = 'Amy'");
        expect_refused(sql, "Nothing was changed");
        pair_->drift("UPDATE customers SET name = 'Ann'; CREATE TRIGGER stops BEFORE UPDATE ON customers FOR "
                     "EACH ROW SIGNAL SQLSTATE '45000'");
        expect_refused(sql, "the trigger stops would fire");
        pair_->drift("DROP TRIGGER stops");
        if (!pair_->mariadb()) {
            const auto holder = pair_->replica_server().connect();
            holder->query("BEGIN; SELECT * FROM s.customers LOCK IN SHARE MODE");
            expect_refused(sql, "holds row locks");
            holder->query("ROLLBACK");
        }
        expect_repaired(sql);
    }

    void a_past_that_the_log_hides_is_not_guessed() {
        stop_on_a_duplicate("SET binlog_format = STATEMENT; UPDATE customers SET name = 'Anne'; SET "
                            "binlog_format = ROW");
        EXPECT_THAT(refusal(), HasSubstr("a statement is logged without its rows"));
        stop_on_a_duplicate("DELETE FROM orders; DROP TABLE orders; TRUNCATE customers");
        EXPECT_THAT(refusal(), HasSubstr("DDL changes the table"));
    }

    void a_row_with_children_is_not_deleted() {
        stop_on_a_duplicate();
        pair_->drift(
            "UPDATE customers SET email = 'seven@x'; INSERT INTO customers VALUES (9, 'taken@x', '')");
        const auto sql = script();
        pair_->drift("INSERT INTO orders VALUES (2, 9)");
        expect_refused(sql, "other rows refer to");
        EXPECT_THAT(refusal(), HasSubstr("rows of s.orders refer to"));
        pair_->drift("DELETE FROM orders WHERE id = 2");
        expect_repaired(sql);
    }

    void a_keyless_table_gets_its_copies_back() {
        pair_->reset();
        pair_->source().query(
            "CREATE TABLE t (a INT, b VARCHAR(9)); INSERT INTO t VALUES (1, 'x'), (1, 'x'), "
            "(1, 'x'), (2, 'y')");
        ASSERT_EQ(pair_->settle(), 0U);
        pair_->drift("UPDATE t SET b = 'drifted' WHERE a = 1 LIMIT 2");
        pair_->source().query(
            "UPDATE t SET a = a + 10; INSERT INTO t VALUES (1, 'x'); DELETE FROM t WHERE a = 12");
        ASSERT_EQ(pair_->settle(), 1032U);
        const auto sql = script();
        pair_->drift("INSERT INTO t VALUES (1, 'x')");
        expect_refused(sql, "the rows have changed");
        expect_repaired(script());

        pair_->source().query("INSERT INTO t VALUES (0, 'many')");
        for (int doubling = 0; doubling < 17; ++doubling)
            pair_->source().query("INSERT INTO t SELECT * FROM t WHERE a = 0");
        ASSERT_EQ(pair_->settle(), 0U);
        pair_->drift("DELETE FROM t WHERE a = 11 LIMIT 2");
        pair_->source().query("DELETE FROM t WHERE a = 11");
        ASSERT_EQ(pair_->settle(), 1032U);
        expect_repaired(script());
    }

    void run_seeds(unsigned first, unsigned count) {
        int repaired = 0;
        for (unsigned seed = first; seed < first + count; ++seed)
            repaired += run_repair_trial(*pair_, seed).outcome == RepairVerdict::Outcome::Repaired;
        EXPECT_GT(repaired, 0);
    }

    void start(Positioning positioning) { prepare_for_trials(pair_.emplace(GetParam(), positioning)); }

    std::optional<Pair> pair_;
};
RELAYLENS_ON_EACH_FLAVOUR(Repairs);

TEST_P(Repairs, RestoreWhatTheSourceHadOrChangeNothing) {
    start(Positioning::Gtids);
    ASSERT_NO_FATAL_FAILURE(a_row_in_the_way_is_restored_as_it_was_then());
    ASSERT_NO_FATAL_FAILURE(what_goes_wrong_leaves_all_as_it_was());
    ASSERT_NO_FATAL_FAILURE(a_past_that_the_log_hides_is_not_guessed());
    ASSERT_NO_FATAL_FAILURE(a_row_with_children_is_not_deleted());
    ASSERT_NO_FATAL_FAILURE(a_keyless_table_gets_its_copies_back());
    run_seeds(1, 8);
}

TEST_P(Repairs, WorkWithoutGtidsOnTheSource) {
    const Positioning positioning = positionings_of(GetParam()).back();
    start(positioning);
    ASSERT_NO_FATAL_FAILURE(a_row_in_the_way_is_restored_as_it_was_then());
    if (positioning == Positioning::AssignedGtids) {
        const auto checked =
            Home().run({"check", pair_->source_server().address(), pair_->replica_server().address(), "--for",
                        "failover", "--defaults-file", pair_->source_server().monitor_option_file()});
        EXPECT_EQ(checked.status, 2);
        EXPECT_THAT(checked.output, AllOf(HasSubstr("assigned-gtids"), Not(HasSubstr("best candidate"))));
    }

    stop_on_a_duplicate(
        "INSERT INTO orders VALUES (2, 7); INSERT INTO customers VALUES (513, 'other@x', ''), "
        "(514, 'more@x', ''); DELETE FROM customers WHERE id = 512");
    const auto skip = script(1);
    ASSERT_EQ(pair_->run(pair_->replica_server(), skip).errors, "");
    EXPECT_EQ(pair_->settle(), 1032U);
    EXPECT_EQ(pair_->replica().query_value("SELECT GROUP_CONCAT(id ORDER BY id) FROM customers"),
              "7,513,514");
    expect_refused(skip, "has been started since");
    run_seeds(11, 8);
}

} // namespace
} // namespace relaylens::test
