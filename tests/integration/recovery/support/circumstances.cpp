#include "tests/integration/recovery/support/circumstances.h"

#include <fmt/format.h>

namespace relaylens::test::undo {
namespace {

using demo::Flavour;

void set_random_defaults(Dice& dice, Testbed& testbed) {
    const auto flavour = testbed.flavour();
    std::map<std::string, std::vector<std::string>> choices{
        {"autocommit", {"0"}},
        {"character_set_server", {"latin1"}},
        {"completion_type", {"'CHAIN'", "'RELEASE'"}},
        {"default_storage_engine", {"MyISAM"}},
        {"foreign_key_checks", {"0"}},
        {"group_concat_max_len", {"4"}},
        {"init_connect", {"'SET NAMES latin1'", "'SET autocommit = 0'"}},
        {"max_error_count", {"0"}},
        {"max_join_size", {"2"}},
        {"sql_auto_is_null", {"1"}},
        {"sql_mode",
         {"''", "'ANSI'", "'TRADITIONAL'", "'NO_BACKSLASH_ESCAPES'",
          "'PAD_CHAR_TO_FULL_LENGTH,HIGH_NOT_PRECEDENCE'"}},
        {"sql_quote_show_create", {"0"}},
        {"sql_safe_updates", {"1"}},
        {"sql_select_limit", {"0", "1"}},
        {"time_zone", {"'+05:30'", "'-11:00'"}},
        {"unique_checks", {"0"}},
        {is_mysql_8_or_later(flavour) ? "transaction_isolation" : "tx_isolation",
         {"'READ-UNCOMMITTED'", "'READ-COMMITTED'", "'SERIALIZABLE'"}},
    };
    if (flavour == Flavour::Mariadb) {
        choices["sql_mode"].append_range(
            std::array{"'ORACLE'", "'EMPTY_STRING_IS_NULL,SIMULTANEOUS_ASSIGNMENT'"});
        choices["log_bin_compress"] = {"1"};
    }
    if (is_mysql_8_or_later(flavour))
        choices["sql_require_primary_key"] = {"1"};
    const auto chance = dice.one_of({0, 10, 30});
    for (const auto& [variable, values] : choices) {
        if (dice.percent(variable == "sql_mode" ? 2 * chance : chance))
            testbed.set_default(variable, dice.pick(values));
    }
}

void grant(Testbed& testbed, std::string_view user, std::string_view privileges, std::string_view schema) {
    testbed.administer(fmt::format("GRANT {} ON {}.* TO {}", privileges, schema, user));
}

void grant_to_reader(Dice& dice, Testbed& testbed, Circumstances& drawn) {
    const auto give = [&](std::string_view privileges, std::string_view schema) {
        grant(testbed, Testbed::reader, privileges, schema);
    };
    drawn.reader_replicates = drawn.source != Source::FilesAndServer || dice.percent(90);
    if (drawn.reader_replicates) {
        give("REPLICATION CLIENT, REPLICATION SLAVE", "*");
        // The rest of the manual's account.
        if (dice.percent(85)) {
            give(testbed.flavour() == Flavour::Mariadb ? "PROCESS, SLAVE MONITOR, REPLICATION MASTER ADMIN"
                                                       : "PROCESS",
                 "*");
            give("SELECT", "performance_schema");
        }
    }
    const auto privileges = dice.percent(25) ? "SELECT, TRIGGER" : "SELECT";
    if (dice.percent(30)) {
        give(privileges, "*");
        drawn.readable_schemas.insert_range(schema_names);
        return;
    }
    for (const std::string schema : schema_names) {
        if (dice.percent(schema == "shop" ? 98 : 80)) {
            give(privileges, schema);
            drawn.readable_schemas.insert(schema);
        }
    }
}

void grant_to_runner(Dice& dice, Testbed& testbed, Circumstances& drawn) {
    drawn.runner_is_root = dice.percent(60);
    if (drawn.runner_is_root)
        return;
    const bool selects_all = dice.percent(93);
    const bool sees_triggers = dice.percent(93);
    drawn.runner_sees_all = selects_all && sees_triggers;
    drawn.runner_may_write = dice.percent(95);
    std::string privileges = drawn.runner_may_write
                                 ? "SELECT, INSERT, UPDATE, DELETE"
                                 : dice.one_of({"SELECT, INSERT, UPDATE", "SELECT, UPDATE, DELETE"});
    if (sees_triggers)
        privileges += ", TRIGGER";
    if (dice.percent(50))
        privileges += ", CREATE TEMPORARY TABLES";
    grant(testbed, Testbed::runner, privileges, "shop");
    if (selects_all) {
        grant(testbed, Testbed::runner, "SELECT", "*");
        grant(testbed, Testbed::runner, privileges, dice.one_of({"crm", "*"}));
    }
}

} // namespace

Circumstances arrange_circumstances(Dice& dice, Testbed& testbed) {
    Circumstances drawn;
    const bool can_log_names = testbed.flavour() != Flavour::Mysql57;
    drawn.source = dice.one_of({Source::Server, Source::Server, Source::FilesAndServer});
    if (dice.percent(can_log_names ? 20 : 2))
        drawn.source = Source::FilesAlone;
    drawn.has_later_log = drawn.source == Source::Server || dice.percent(60);
    drawn.names_in_log = can_log_names && dice.percent(drawn.source == Source::FilesAlone ? 95 : 40);
    using enum ConflictPolicy;
    drawn.policy = dice.one_of({Refuse, Refuse, Refuse, Keep, Keep, Overwrite});
    if (dice.percent(50))
        drawn.client_options.emplace_back("--force");
    if (dice.percent(25))
        drawn.client_options.emplace_back(dice.one_of(
            {"--safe-updates", "--default-character-set=latin1", "--comments", "--database=shop"}));

    grant_to_reader(dice, testbed, drawn);
    grant_to_runner(dice, testbed, drawn);
    if (drawn.names_in_log)
        testbed.set_default("binlog_row_metadata", "'FULL'");
    set_random_defaults(dice, testbed);
    return drawn;
}

} // namespace relaylens::test::undo
