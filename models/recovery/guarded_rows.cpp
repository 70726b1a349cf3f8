#include "models/recovery/guarded_rows.h"

#include <fmt/format.h>

namespace relaylens::recovery {
namespace {

using binlog::RowAction;
using binlog::Value;
using Expect = ScriptGuard::Expect;

/// In the flags of a rows event of MariaDB's.
constexpr std::uint16_t no_constraint_checks = 0x80;

/// What finds the row once `change` is made.
std::vector<Value> image_after(const RowChange& change) {
    std::vector<Value> image(std::from_range, change.before);
    for (std::size_t index = 0; index < image.size(); ++index) {
        if (!image[index].absent() && !change.after[index].absent())
            image[index] = change.after[index];
    }
    return image;
}

std::vector<Value> only(std::span<const std::size_t> columns, std::span<const Value> image) {
    std::vector<Value> part(std::from_range, image);
    for (std::size_t index = 0; index < part.size(); ++index) {
        if (!std::ranges::contains(columns, index))
            part[index].state = Value::State::Absent;
    }
    return part;
}

// Under Conflicts::Keep, a change that finds a conflict when it runs is skipped. The row's further changes
// must then leave those columns too, even if the later write gave them the value that they expect. So a
// variable has a bit for each column that was left.
using ColumnBits = std::uint64_t;
/// The row is not where further changes look for it.
constexpr ColumnBits lost_row = ColumnBits{1} << 62;
constexpr std::size_t own_bits = 61;
/// Of all further columns. It is never cleared.
constexpr ColumnBits shared_bit = ColumnBits{1} << own_bits;
constexpr ColumnBits all_bits = lost_row * 2 - 1;

ColumnBits bits_of(const SqlTable& table, const RowChange& change) {
    if (change.action() != RowAction::Update)
        return change.action() == RowAction::Insert ? lost_row : all_bits;
    ColumnBits bits = 0;
    for (std::size_t index = 0; index < table.columns.size(); ++index) {
        if (change.compares(table, index))
            bits |= table.key.empty() || std::ranges::contains(table.key, index) ? lost_row
                    : index < own_bits                                           ? ColumnBits{1} << index
                                                                                 : shared_bit;
    }
    return bits;
}

/// The columns of an UPDATE that can be set apart from each other. The key comes last, as the others go by
/// it.
std::vector<std::vector<std::size_t>> parts_of(const SqlTable& table, const RowChange& change) {
    std::vector<std::vector<std::size_t>> parts;
    if (change.action() != RowAction::Update || !table.has_key_in(change.before))
        return parts;
    std::vector<std::size_t> key;
    for (std::size_t index = 0; index < table.columns.size(); ++index) {
        if (change.compares(table, index))
            (std::ranges::contains(table.key, index) ? key : parts.emplace_back()).push_back(index);
    }
    if (!key.empty())
        parts.push_back(key);
    return parts;
}

void require_too(std::string& conditions, std::string_view more) {
    (conditions += conditions.empty() ? "" : " AND ") += more;
}

} // namespace

std::string RowMode::assignments() const {
    return fmt::format("sql_mode = '{}NO_AUTO_VALUE_ON_ZERO,ALLOW_INVALID_DATES', foreign_key_checks = {:d}",
                       lenient ? "" : "STRICT_ALL_TABLES,", foreign_key_checks);
}

void GuardedRows::switch_for(TextBuffer& out, const SqlTable& table, const RowChange& change,
                             const RowContext& context) {
    switch_to(out, {.lenient = statements_.needs_lenient_mode(table, change),
                    .foreign_key_checks = context.foreign_key_checks,
                    .constraint_checks = !table.table->written_by_mariadb ||
                                         (context.rows_flags & no_constraint_checks) == 0});
}

void GuardedRows::switch_to(TextBuffer& out, RowMode mode) {
    if (mode == mode_)
        return;
    const auto constraints = mode.constraint_checks == mode_.constraint_checks
                                 ? ""
                                 : fmt::format(", check_constraint_checks = {:d}", mode.constraint_checks);
    guard_.run(out, "SET " + mode.assignments() + constraints);
    mode_ = mode;
}

std::string_view GuardedRows::guard_text(std::string_view requirement) {
    guard_text_.clear();
    if (!requirement.empty()) {
        guard_text_.append(requirement);
        guard_text_.append(" AND ");
    }
    guard_.write_condition(guard_text_);
    return guard_text_.view();
}

void GuardedRows::write(TextBuffer& out, const SqlTable& table, const RowChange& change,
                        const RowContext& context) {
    switch_for(out, table, change, context);
    if (conflicts_ == Conflicts::Keep)
        return write_keeping(out, table, change, context);
    const auto action = change.action();
    const bool overwrites = conflicts_ == Conflicts::Overwrite;
    auto expected = overwrites && action == RowAction::Delete ? Expect::OneRowOrNone : Expect::OneRow;
    std::string row_is_there;
    if (action == RowAction::Update && (overwrites || !statements_.surely_changes(table, change))) {
        // A row that holds the new values already is not counted as changed.
        if (const auto test = statements_.row_test(table, image_after(change)); !test.empty()) {
            expected = Expect::OneRowOrNone;
            row_is_there = fmt::format("EXISTS (SELECT 1 FROM {} WHERE {} FOR UPDATE)", table.name, test);
        }
    }
    out.append(context.prefix);
    statements_.write(out, table, change,
                      {.as_before = !overwrites, .guard = guard_text(context.requirement)});
    guard_.advance(out, expected, row_is_there);
}

void GuardedRows::write_keeping(TextBuffer& out, const SqlTable& table, const RowChange& change,
                                const RowContext& context) {
    const bool follows = followed_rows_.erase(context.row) != 0;
    const auto left = fmt::format("@rl_left_{}", context.row);
    if (follows)
        out.append(fmt::format("SET @rl_left = {}; ", left));
    if (context.more_follow)
        followed_rows_.insert(context.row);
    const auto write_part = [&](const RowChange& part, ColumnBits bits) {
        std::string requirement(context.requirement);
        if (follows)
            require_too(requirement, fmt::format("@rl_left & {} = 0", bits | lost_row));
        write_if_free(out, table, part, context, std::move(requirement));
    };

    const ColumnBits whole = bits_of(table, change);
    write_part(change, whole);
    std::string notes = "@rl_skipped = @rl_skipped + (ROW_COUNT() = 0), @rl_skips = IF(ROW_COUNT() = 0, "
                        "LEFT(CONCAT(@rl_skips, @rl_step, ' '), 999), @rl_skips)";
    if (context.more_follow)
        notes +=
            fmt::format(", {} = {} | IF(ROW_COUNT() = 1, 0, {})", left, follows ? "@rl_left" : "0", whole);
    guard_.advance(out, context.must_be_made ? Expect::OneRow : Expect::OneRowOrNone, {}, notes);
    const auto parts = parts_of(table, change);
    if (parts.size() < 2)
        return;
    // These find nothing if the whole change was made.
    for (const auto& columns : parts) {
        const auto after = only(columns, change.after);
        const ColumnBits bits = bits_of(table, {change.before, after});
        write_part({change.before, after}, bits);
        guard_.advance(out, Expect::NoError, "ROW_COUNT() < 2",
                       context.more_follow
                           ? fmt::format("{0} = {0} & ~IF(ROW_COUNT() = 1, {1}, 0)", left, bits & ~shared_bit)
                           : "");
    }
}

/// A value of a unique key that another row has taken would be an error, and end the script.
void GuardedRows::write_if_free(TextBuffer& out, const SqlTable& table, const RowChange& change,
                                const RowContext& context, std::string requirement) {
    const bool updates = change.action() == RowAction::Update;
    std::string taken;
    const auto look_for = [&](const std::vector<std::size_t>& key) {
        if (change.after.empty() || key.empty() ||
            (updates && std::ranges::none_of(key, [&](std::size_t index) { return change.changes(index); })))
            return;
        auto test = statements_.key_test(
            table, key, updates ? image_after(change) : std::vector(std::from_range, change.after));
        const auto own = updates ? statements_.row_test(table, change.before) : "FALSE";
        if (!test.empty() && !own.empty())
            taken += fmt::format("{}EXISTS (SELECT 1 FROM {} WHERE {} AND ({}) IS NOT TRUE FOR UPDATE)",
                                 taken.empty() ? "" : " OR ", table.name, test, own);
    };
    if (updates)
        look_for(table.key);
    std::ranges::for_each(table.other_unique_keys, look_for);
    if (!taken.empty()) {
        guard_.run(out, "SET @rl_taken = " + taken);
        require_too(requirement, "NOT @rl_taken");
    }
    out.append(context.prefix);
    statements_.write(out, table, change,
                      {.as_before = true, .key_is_free = true, .guard = guard_text(requirement)});
}

void GuardedRows::leave_row(TextBuffer& out, const RowContext& context) {
    followed_rows_.erase(context.row);
    if (conflicts_ != Conflicts::Keep || !context.more_follow)
        return;
    followed_rows_.insert(context.row);
    guard_.run(out, fmt::format("SET @rl_left_{} = {}", context.row, lost_row));
}

void GuardedRows::write_upsert(TextBuffer& out, const SqlTable& table, std::span<const Value> row,
                               const RowContext& context) {
    switch_for(out, table, {{}, row}, context);
    for (const RowChange& change : {RowChange{row, row}, RowChange{{}, row}}) {
        statements_.write(out, table, change,
                          {.sets_all = true, .key_is_free = true, .guard = guard_text({})});
        guard_.advance(out, Expect::OneRowOrNone);
    }
}

} // namespace relaylens::recovery
