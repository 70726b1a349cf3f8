#include "tests/integration/recovery/support/selection.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace relaylens::test::undo {
namespace {

/// A DBA may not think of the tables that a cascade reached, or may think of those alone.
std::string table_filter(Dice& dice, const Story& story, demo::Flavour flavour) {
    auto tables = std::views::keys(story.rule().operations()) | std::ranges::to<std::set>();
    const auto is_cascade = [&](TableNumber table) {
        return table != Schema::audit_table && !story.mistake().named_tables.contains(table);
    };
    const bool logs_cascades = flavour == demo::Flavour::Mysql96;
    if (logs_cascades && story.mistake().statements == 1 && std::ranges::any_of(tables, is_cascade) &&
        dice.percent(40))
        std::erase_if(tables, std::not_fn(is_cascade));
    else if (dice.percent(60))
        std::erase_if(tables, is_cascade);
    const auto term = [&](TableNumber number) {
        return "table:" + story.schema().tables[number].quoted_name();
    };
    return fmt::to_string(fmt::join(tables | std::views::transform(term), " or "));
}

std::string gtid_filter(const MistakeInLog& mistake) {
    const auto term = [](const MistakeInLog::Transaction& transaction) {
        const auto& [before, after] = transaction;
        return fmt::format("gtid:{}{}-{}", after.gtid_prefix, before.last_gtid + 1, after.last_gtid);
    };
    return fmt::to_string(fmt::join(mistake.transactions | std::views::transform(term), " or "));
}

} // namespace

std::vector<std::string> draw_selection(Dice& dice, const Story& story, demo::Flavour flavour) {
    const auto& mistake = story.mistake();
    const auto& start = mistake.transactions.front().before;
    const auto& end = mistake.transactions.back().after;
    const bool by_gtid = dice.percent(50);
    const auto from = by_gtid ? fmt::format("{}{}", end.gtid_prefix, start.last_gtid + 1) : start.position;
    const auto to = by_gtid ? fmt::format("{}{}", end.gtid_prefix, end.last_gtid) : end.position;
    const auto spares = [&](const std::set<TableNumber>& written) {
        return std::ranges::none_of(written,
                                    [&](auto table) { return story.rule().operations().contains(table); });
    };

    std::vector<std::vector<std::string>> ways;
    if (!mistake.shares_a_transaction) {
        ways.push_back({"--filter", gtid_filter(mistake)});
        if (mistake.written_meanwhile.empty())
            ways.push_back({"--from", from, "--to", to});
    }
    if (spares(mistake.written_meanwhile))
        ways.push_back({"--from", from, "--to", to, "--filter", table_filter(dice, story, flavour)});
    if (spares(mistake.written_later))
        ways.push_back(
            {"--from", from, "--filter", "(" + table_filter(dice, story, flavour) + ") not type:ddl"});
    return dice.pick(ways);
}

} // namespace relaylens::test::undo
