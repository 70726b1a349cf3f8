#include "models/recovery/conflicts.h"

#include "models/base/text.h"
#include "models/base/utf8.h"
#include "models/binlog/value_text.h"
#include "models/recovery/script.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace relaylens::recovery {
namespace {

constexpr std::size_t max_lines = 100;

/// Empty if there is no conflict.
std::string what_happened(const SqlTable& table, const RowChange& change, const Overwritten& later) {
    if (later.gone)
        return "it was deleted or given another key";
    if (later.displaced)
        return table.key.empty() ? "an equal row was inserted" : "another row took its key";
    std::vector<std::string_view> names;
    for (const auto& [index, value] : later.columns) {
        if (!change.after.empty() && change.reversed().compares(table, index))
            names.push_back(value.column->name);
    }
    if (!names.empty())
        return fmt::format("{} {} changed", fmt::join(names, ", "), names.size() == 1 ? "was" : "were");
    return later.differs ? "it was changed" : "";
}

/// "id = 7", or without a key the first values.
std::string name_of_row(const SqlTable& table, std::span<const binlog::Value> image) {
    constexpr std::size_t max_value_size = 40, max_size = 160;
    std::vector<std::string> parts;
    for (std::size_t index = 0; index < image.size(); ++index) {
        if (table.key.empty() ? table.columns[index].writable : std::ranges::contains(table.key, index))
            parts.push_back(image[index].column->name + " = " +
                            binlog::display_text(image[index], max_value_size));
    }
    return beginning_of(fmt::to_string(fmt::join(parts, ", ")), max_size);
}

std::string list_text(std::uint64_t count, const std::vector<std::string>& rows) {
    auto text = fmt::format("No undo script was made, since it would overwrite later changes to {}:",
                            format_count(count, "row"));
    for (const auto& row : rows)
        text += "\n  " + row;
    return count > rows.size() ? fmt::format("{}\n  and {} more", text, format_count(count - rows.size()))
                               : text;
}

} // namespace

ConflictsFound::ConflictsFound(std::uint64_t count, std::vector<std::string> rows)
    : ScriptRefused(list_text(count, rows)), count_(count), rows_(std::move(rows)) {}

void ConflictList::consider(const SqlTable& table, const RowChange& change, const Overwritten& later) {
    const auto happened = what_happened(table, change, later);
    if (happened.empty() || ++count_ > max_lines)
        return;
    const bool by_old_key = change.after.empty() || (later.displaced && !later.gone);
    lines_.push_back(printable(
        fmt::format("{}, {}: {}{}", table.table->full_name(),
                    name_of_row(table, by_old_key ? change.before : change.after), happened,
                    later.place.empty() ? ", which the log does not show as a row" : " at " + later.place)));
}

} // namespace relaylens::recovery
