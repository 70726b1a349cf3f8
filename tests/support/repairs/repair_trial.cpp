#include "tests/support/repairs/repair_trial.h"

#include "tests/support/repairs/random_shop.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace relaylens::test {
namespace {

using Outcome = RepairVerdict::Outcome;
using Rows = std::vector<mysql::Row>;

constexpr int max_stops = 12;

Rows operator-(const Rows& left, const Rows& right) {
    Rows rest;
    std::ranges::set_difference(left, right, std::back_inserter(rest));
    return rest;
}

std::string after(std::string_view text, std::string_view label) {
    const auto found = text.find(label);
    text.remove_prefix(found == std::string_view::npos ? 0 : found + label.size());
    return std::string(text.substr(0, text.find('\n')));
}

class RepairTrial {
public:
    RepairTrial(Pair& pair, unsigned seed) : pair_(pair), shop_(seed) {}

    std::string story;

    RepairVerdict run() {
        stage();
        const auto user =
            shop_.pick({"monitor", "monitor", "monitor", "monitor", "sees_triggers", "sees_triggers",
                        "one_schema", "one_schema", "one_schema", "no_select"});
        const bool disturbed = shop_.chance(30);
        for (int stops = 0; stops < max_stops; ++stops) {
            const unsigned error = pair_.settle();
            if (error == 0)
                return {stops > 0 ? Outcome::Repaired : Outcome::NoStop};
            // The status may have the error of a worker that only waited for the failed one.
            if (error != 1062 && error != 1032 && error != 3030)
                return {Outcome::NoStop, fmt::format("(stopped with error {})", error)};
            const auto answer = pair_.why(user);
            story += fmt::format("why as {}: {}\n", user, answer.dump());
            const auto& repair = answer.at("repairs").at(0);
            const std::string consequence = repair.at("consequence");
            if (consequence.contains("No exact SQL"))
                return {Outcome::Refused, after(consequence, "No exact SQL can be given: ")};
            require(answer.at("problem").is_null(), "the transaction was not found");
            if (!repair.at("sql").get<std::string>().contains("@rl_step"))
                return {Outcome::Refused, "the error is not known to be about a row"};
            if (disturbed) {
                disturb_and_run(repair.at("sql"), answer.at("repairs").at(1).at("sql"));
                return {Outcome::Disturbed};
            }
            if (const auto refusal = run_checked(repair.at("sql")); !refusal.empty())
                return {Outcome::Refused, "when run: " + refusal};
            pair_.switch_applier("START");
        }
        throw Error("the repairs do not get the replica going");
    }

private:
    static void require(bool condition, const std::string& fault) {
        if (!condition)
            throw Error(fault);
    }

    /// A server may refuse a random statement.
    void attempt(const std::string& sql, bool on_source) {
        story += fmt::format("{}: {};\n", on_source ? "source" : "replica", sql);
        try {
            on_source ? void(pair_.source().query(sql)) : pair_.drift(sql);
        } catch (const mysql::ServerError& error) {
            story += fmt::format("  {}\n", error.what());
        }
    }

    void set_defaults() {
        const auto mode = shop_.pick(
            {"DEFAULT", "'ANSI,NO_BACKSLASH_ESCAPES'", "'TRADITIONAL'", "'PAD_CHAR_TO_FULL_LENGTH'"});
        const auto zone = shop_.pick({"'SYSTEM'", "'+05:30'"});
        const bool odd = shop_.chance(40);
        const auto defaults = fmt::format(
            "SET GLOBAL sql_mode = {}, GLOBAL time_zone = {}, GLOBAL autocommit = {:d}, GLOBAL "
            "sql_safe_updates = {:d}, GLOBAL sql_select_limit = {}, GLOBAL foreign_key_checks = {:d}",
            mode, zone, !odd, odd, odd ? "1" : "DEFAULT", !odd);
        attempt(defaults, true);
        attempt(defaults, false);
        attempt(fmt::format("SET binlog_row_image = {}",
                            shop_.chance(85) ? "FULL" : shop_.pick({"MINIMAL", "NOBLOB"})),
                true);
        attempt(fmt::format("SET GLOBAL binlog_row_metadata = {}", shop_.pick({"FULL", "DEFAULT"})), true);
    }

    /// Each transaction notes its number, so the replica's rows tell its position.
    void commit(const std::vector<std::string>& writes) {
        source_before_.push_back(Pair::data_of(pair_.source()));
        attempt(fmt::format("BEGIN; INSERT INTO progress VALUES ({})", source_before_.size() - 1), true);
        for (const auto& sql : writes)
            attempt(sql, true);
        attempt("COMMIT", true);
    }

    std::vector<std::string> some_writes(int limit) {
        std::vector<std::string> writes(shop_.below(limit));
        std::ranges::generate(writes, [this] { return shop_.write(); });
        return writes;
    }

    void stage() {
        const unsigned workers = shop_.chance(50) ? 4 : 1;
        pair_.reset(workers);
        set_defaults();
        const auto schema = shop_.schema();
        story += fmt::format("{} workers\nsource: {};\n", workers, schema);
        pair_.source().query(schema);
        const unsigned error = pair_.settle();
        require(error == 0, fmt::format("the schema stopped the replica with error {}", error));
        pair_.switch_applier("STOP");

        const auto collision = shop_.collision();
        attempt(fmt::format("SET foreign_key_checks = {:d}", shop_.chance(70)), false);
        attempt(collision.on_replica, false);
        for (const auto& sql : some_writes(3))
            attempt(sql, false);

        for (int count = shop_.below(3); count > 0; --count)
            commit(some_writes(2));
        auto writes = some_writes(3);
        writes.insert(writes.begin() + shop_.below(static_cast<int>(writes.size()) + 1), collision.on_source);
        commit(writes);
        for (int count = 1 + shop_.below(4); count > 0; --count) {
            if (shop_.chance(6))
                attempt(shop_.ddl(), true);
            commit(some_writes(4));
        }
        pair_.switch_applier("START");
    }

    static std::size_t first_missing_step(const Data& data) {
        std::size_t step = 0;
        while (std::ranges::contains(data.at("progress"), mysql::Row{std::to_string(step)}))
            ++step;
        return step;
    }

    /// Runs it without its START, so that the rows can be seen. Returns its error, if it changed nothing.
    std::string run_checked(std::string script, const std::string& user = "root") {
        const auto start = script.find("'START ");
        script.replace(start, script.find(", 'DO 0'", start) - start, "'DO 0'");
        const Data before = Pair::data_of(pair_.replica());
        const auto settings = pair_.settings_of(pair_.replica());
        const bool force = shop_.chance(50);
        const auto client = pair_.run(pair_.replica_server(), script, force, user);
        story += fmt::format("client{}: {}\n", force ? " --force" : "", client.errors);

        const Data now = Pair::data_of(pair_.replica());
        require(pair_.settings_of(pair_.replica()) == settings,
                "it was logged, or left the replica writable");
        require((now == before) == client.errors.contains("ERROR"), "its status belies what it did");
        if (now == before)
            return after(client.errors.substr(client.errors.rfind("ERROR")), "Nothing was changed. ");
        const Data& truth = source_before_.at(first_missing_step(before));
        for (const auto& [table, rows] : now) {
            const Rows &was = before.at(table), &right = truth.at(table);
            require(((was - rows) - (was - right)).empty(),
                    "it removed a row that the source had in " + table);
            require(((rows - was) - (right - was)).empty(),
                    "it added a row that the source lacked in " + table);
        }
        require(std::ranges::count_if(
                    now, [&](const auto& each) { return each.second != before.at(each.first); }) == 1,
                "it changed another table");
        require(orphans_in(now) <= orphans_in(before), "it made an orphan");
        return {};
    }

    /// By the foreign keys that the server has, each of one column.
    std::size_t orphans_in(const Data& data) {
        const auto position = [](std::string_view side) {
            return fmt::format(
                "(SELECT ORDINAL_POSITION - 1 FROM information_schema.COLUMNS c WHERE c.TABLE_SCHEMA = "
                "'s' AND c.TABLE_NAME = k.{0}TABLE_NAME AND c.COLUMN_NAME = k.{0}COLUMN_NAME)",
                side);
        };
        if (!foreign_keys_)
            foreign_keys_ = pair_.replica()
                                .query(fmt::format("SELECT TABLE_NAME, {}, REFERENCED_TABLE_NAME, {} FROM "
                                                   "information_schema.KEY_COLUMN_USAGE k WHERE "
                                                   "TABLE_SCHEMA = 's' AND REFERENCED_TABLE_NAME IS NOT NULL",
                                                   position(""), position("REFERENCED_")))
                                .rows;
        std::size_t orphans = 0;
        for (const auto& key : *foreign_keys_) {
            for (const auto& child : data.at(*key[0])) {
                const auto& value = child.at(std::stoul(*key[1]));
                orphans +=
                    value && std::ranges::none_of(data.at(*key[2]), [&](const mysql::Row& parent) {
                        return equals_ignoring_case(parent.at(std::stoul(*key[3])).value_or(""), *value);
                    });
            }
        }
        return orphans;
    }

    void require_no_effect(const demo::Server& server, mysql::Connection& session,
                           const std::string& script) {
        const auto state = [&] { return std::pair(Pair::data_of(session), pair_.settings_of(session)); };
        const auto before = state();
        const auto client = pair_.run(server, script, shop_.chance(50));
        story += fmt::format("client on {}: {}\n", server.name(), client.errors);
        pair_.settle();
        require(client.errors.contains("Nothing was changed") && state() == before, "it did not refuse");
    }

    void skip_and_run(const std::string& repair, const std::string& skip) {
        const auto step = first_missing_step(Pair::data_of(pair_.replica()));
        const auto client = pair_.run(pair_.replica_server(), skip, shop_.chance(50));
        require(!client.errors.contains("ERROR"), "the skip failed: " + client.errors);
        const unsigned error = pair_.settle();
        Data data = Pair::data_of(pair_.replica());
        require(first_missing_step(data) == step, "the skip has left the transaction in");
        data.at("progress").push_back({std::to_string(step)});
        require(error != 0 || first_missing_step(data) == source_before_.size(),
                "the skip has left out more");
        require_no_effect(pair_.replica_server(), pair_.replica(), skip);
        require_no_effect(pair_.replica_server(), pair_.replica(), repair);
    }

    void disturb_and_run(const std::string& repair, const std::string& skip) {
        switch (shop_.below(9)) {
        case 0:
            require_no_effect(pair_.source_server(), pair_.source(), repair);
            return require_no_effect(pair_.source_server(), pair_.source(), skip);
        case 1:
        case 2: return skip_and_run(repair, skip);
        case 3: run_checked(repair); break;
        case 4: attempt(shop_.write(), false); break;
        case 5:
            for (const auto* action : {"INSERT", "UPDATE", "DELETE"})
                attempt(fmt::format("CREATE TRIGGER new_{0} BEFORE {0} ON t FOR EACH ROW INSERT INTO audit "
                                    "VALUES ('new')",
                                    action),
                        false);
            break;
        case 6:
            attempt("INSERT IGNORE INTO c SELECT 5000 + CRC32(id) % 9000, id, email FROM t", false);
            break;
        case 7: return void(run_checked(repair, "cannot_write"));
        default: attempt("ALTER TABLE t MODIFY email VARCHAR(20), ENGINE = MyISAM", false);
        }
        run_checked(repair);
    }

    Pair& pair_;
    RandomShop shop_;
    std::vector<Data> source_before_; ///< Each of its transactions.
    std::optional<Rows> foreign_keys_;
};

} // namespace

void prepare_for_trials(Pair& pair) {
    const auto monitors = fmt::format("PROCESS, REPLICATION CLIENT, REPLICATION SLAVE{} ON *.*",
                                      pair.mariadb() ? ", SLAVE MONITOR" : "");
    pair.create_account("sees_triggers", {monitors, "SELECT, TRIGGER ON *.*"});
    pair.create_account("one_schema", {monitors, "SELECT ON s.*"});
    pair.create_account("no_select", {monitors});
    pair.create_account("cannot_write", {monitors, "SELECT, TRIGGER, SUPER ON *.*"});
}

RepairVerdict run_repair_trial(Pair& pair, unsigned seed) {
    RepairTrial trial(pair, seed);
    try {
        return trial.run();
    } catch (const std::exception& fault) {
        throw Error(fmt::format("{}Seed {}: {}", trial.story, seed, fault.what()));
    }
}

} // namespace relaylens::test
