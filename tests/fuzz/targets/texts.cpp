#include "models/gtid/gtid_set.h"
#include "models/gtid/mariadb_gtid.h"
#include "models/log/filter/filter.h"
#include "models/sql/masking.h"
#include "models/sql/statement_tables.h"
#include "models/sql/unsafe_statement.h"
#include "tests/fuzz/targets/targets.h"

namespace relaylens::fuzz {
namespace {

template <typename Parsed>
std::optional<Parsed> parse_or_refuse(std::string_view text) {
    try {
        return Parsed::parse(text);
    } catch (const UsageError&) {
        return {};
    }
}

} // namespace

void try_gtids(std::string_view two_lines) {
    if (const auto position = parse_or_refuse<gtid::MariadbPosition>(two_lines))
        require(gtid::MariadbPosition::parse(position->text()) == position, "a position reads back");

    const auto line_end = std::min(two_lines.find('\n'), two_lines.size());
    const auto left = parse_or_refuse<gtid::GtidSet>(two_lines.substr(0, line_end));
    const auto right = parse_or_refuse<gtid::GtidSet>(two_lines.substr(line_end));
    if (!left || !right)
        return;
    require(gtid::GtidSet::parse(left->text()) == left, "a set reads back");
    require(((*left - *right) | (*left & *right)) == left, "a set is the sum of its parts");
    require((*left | *right).count() >= right->count(), "a union is no smaller");
    require((left->holes() & *left).empty(), "holes are not in their set");
}

void try_filter(std::string_view text) {
    const auto filter = parse_or_refuse<log::Filter>(text);
    if (!filter)
        return;
    log::ChangeMatcher matcher(*filter);
    matcher.begin({.id = binlog::TransactionId(), .time = WallTime(), .server_id = 1, .rows = 1, .size = 1});
    matcher.matches(binlog::Query{.schema = "shop", .sql = "UPDATE orders SET note = 'é' LIMIT 1"});
}

void try_sql(std::string_view sql) {
    binlog::classify_sql(sql);
    sql::mask_message(sql);
    for (const sql::Mode mode : {sql::Mode(), sql::Mode::of(~0ULL)}) {
        sql::unsafe_reasons({sql, "shop", mode});
        sql::tables_changed_by({sql, "shop", mode});
        sql::trigger_change_in({sql, "shop", mode});
        sql::mask_sql(sql, mode);
    }
}

} // namespace relaylens::fuzz
