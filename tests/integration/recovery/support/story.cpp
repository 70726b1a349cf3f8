#include "tests/integration/recovery/support/story.h"

#include <fmt/format.h>

#include <algorithm>

namespace relaylens::test::undo {
namespace {

/// Many draws do not fit the rows, or break a constraint.
constexpr unsigned max_draws = 30;

} // namespace

Story::Story(Dice& dice, Testbed& testbed, ConflictPolicy policy)
    : dice_(dice), testbed_(testbed), schema_(dice, testbed.flavour()), writes_(dice, schema_, testbed),
      rule_(schema_), policy_(policy), has_rivals_(dice.percent(55)) {
    testbed_.administer("SET binlog_row_image = FULL");
    if (is_mysql_8_or_later(testbed_.flavour()))
        testbed_.administer(fmt::format("SET binlog_transaction_compression = {:d}", dice_.percent(15)));
    create_tables();
    for (TableNumber table = 1; table < schema_.tables.size(); ++table) {
        for (auto count = 3 + dice_.below(3); count > 0; --count)
            run_write(writes_.insertion(table));
    }
    mistake_ = {};
    past_.versions = {schema_.tables};
}

void Story::create_tables() {
    // Servers differ in which keys they take, so a schema that this one turns down is drawn again.
    for (unsigned draw = 1;; ++draw) {
        const auto statements = schema_.create();
        const auto failed = std::ranges::find_if(
            statements, [&](const auto& sql) { return testbed_.oracle.attempt(sql).has_value(); });
        if (failed == statements.end()) {
            for (const auto& sql : statements)
                testbed_.administer(sql);
            return;
        }
        if (draw == max_draws)
            throw Error("The server takes no schema: " + *failed);
        testbed_.oracle.reset();
    }
}

void Story::look() {
    testbed_.subject.read(schema_, ++step_);
    testbed_.oracle.read(schema_, step_);
}

void Story::make_mistake() {
    const auto table = any_table();
    const auto count = dice_.one_of({1, 1, 1, 2, 3});
    for (int i = 0; i < count && !is_over(); ++i) {
        mistake_.written_meanwhile = mistake_.written_later;
        run_mistaken_transaction(i == 0 || dice_.percent(70) ? table : any_table(), count == 1);
        if (i + 1 < count && dice_.percent(40))
            run_some_write(has_rivals_, true);
        if (dice_.percent(10))
            testbed_.administer("FLUSH BINARY LOGS");
    }
    if (mistake_.transactions.empty())
        throw Error("The server took no mistake");
    if (dice_.percent(15))
        testbed_.administer("SET binlog_row_image = MINIMAL");
}

void Story::run_mistaken_transaction(TableNumber table, bool may_share) {
    const auto before = testbed_.log_end();
    const bool unchecked = dice_.percent(6);
    const bool explicit_transaction =
        dice_.percent(40) && std::ranges::all_of(schema_.tables, &Table::transactional);
    if (unchecked)
        testbed_.administer("SET foreign_key_checks = 0");
    if (explicit_transaction)
        testbed_.administer("BEGIN");
    const auto wanted = mistake_.statements + (explicit_transaction ? 1 + dice_.below(3) : 1);
    for (unsigned draw = 0; draw < max_draws && mistake_.statements < wanted; ++draw) {
        for (const auto& write : writes_.mistake(table)) {
            if (!run_mistake(write))
                break;
            if (explicit_transaction && dice_.percent(30))
                table = any_table();
        }
    }
    if (unchecked)
        testbed_.administer("SET foreign_key_checks = 1");
    if (explicit_transaction) {
        const auto other = any_table();
        if (may_share && !rule_.operations().contains(other) && schema_.tables[other].triggers.empty())
            mistake_.shares_a_transaction = run_write(writes_.insertion(other));
        testbed_.administer("COMMIT");
    }
    if (const auto after = testbed_.log_end(); after.last_gtid != before.last_gtid)
        mistake_.transactions.push_back({before, after});
}

bool Story::run_mistake(const Write& write) {
    Step step{testbed_.subject.rows()};
    // A table without transactions keeps what a failed statement did.
    const auto failure = testbed_.subject.attempt(write.sql);
    step.effect = effect_between(schema_, step.before, testbed_.subject.read(schema_, ++step_));
    if (step.effect.empty())
        return false;
    testbed_.transcript +=
        fmt::format("{}; -- step {}: MISTAKE{}\n", write.sql, step_, failure ? ", fails" : "");
    rule_.add_mistake(step, write.sql.starts_with("REPLACE"));
    mistake_.named_tables.insert(write.table);
    ++mistake_.statements;
    return true;
}

bool Story::run_write(const Write& write) {
    if (testbed_.subject.attempt(write.sql))
        return false;
    Step subject{testbed_.subject.rows()};
    Step oracle{testbed_.oracle.rows()};
    const auto failure = testbed_.oracle.attempt(write.sql);
    look();
    testbed_.transcript +=
        fmt::format("{}; -- step {}{}\n", write.sql, step_, failure ? ": fails on the oracle" : "");
    subject.effect = effect_between(schema_, subject.before, testbed_.subject.rows());
    oracle.effect = effect_between(schema_, oracle.before, testbed_.oracle.rows());
    rule_.add_later_write(subject, failure ? Step{oracle.before, subject.effect} : oracle,
                          testbed_.subject.rows());
    if (failure)
        rule_.add_failure_on_oracle(failure->what(), subject.effect);
    for (const auto id : std::views::keys(subject.effect))
        mistake_.written_later.insert(id.table);
    return true;
}

void Story::run_some_write(bool rival, bool in_sight) {
    bool ran = false;
    for (unsigned draw = 0; draw < max_draws && !ran; ++draw) {
        for (const auto& write : rival ? writes_.rival(in_sight) : writes_.bystander()) {
            if (is_over() || !run_write(write))
                break;
            ran = true;
        }
    }
}

void Story::run_alterations(bool in_sight) {
    const auto table = dice_.percent(80) ? dice_.pick(mistake_.named_tables) : any_table();
    std::vector<Alteration> alterations;
    for (unsigned draw = 0; draw < max_draws && alterations.empty(); ++draw)
        alterations = draw_alterations(dice_, schema_, table, testbed_, in_sight);
    using enum Alteration::Kind;
    // The oracle cannot say what keeping or overwriting should make of rows that have all been replaced.
    if ((policy_ == ConflictPolicy::Overwrite || !rule_.conflicts().empty()) &&
        std::ranges::contains(alterations, ReplacesRows, &Alteration::kind))
        return;
    for (const auto& alteration : alterations) {
        if (is_over() || testbed_.subject.attempt(alteration.sql))
            return;
        testbed_.transcript += alteration.sql + ";\n";
        if (const auto failure = testbed_.oracle.attempt(alteration.sql))
            rule_.add_failure_on_oracle(failure->what(), {});
        past_.versions.push_back(schema_.tables = alteration.tables);
        if (alteration.kind == DropsForeignKey)
            past_.dropped_foreign_key = true;
        else if (alteration.kind != Harmless)
            past_.redefined.insert(table);
        rows_replaced_ = alteration.kind == ReplacesRows;
        look();
    }
}

void Story::go_on(bool writes_in_sight, bool ddl_in_sight) {
    const auto count = dice_.below(4);
    const auto ddl_at = dice_.percent(ddl_in_sight ? 20 : 10) ? dice_.below(count + 1) : SIZE_MAX;
    for (std::size_t i = 0; i <= count && !is_over(); ++i) {
        if (i == ddl_at)
            run_alterations(ddl_in_sight);
        if (i < count)
            run_some_write(has_rivals_ && dice_.percent(65), writes_in_sight);
    }
}

} // namespace relaylens::test::undo
