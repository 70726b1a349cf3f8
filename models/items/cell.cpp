#include "models/items/cell.h"

#include "models/base/text.h"
#include "models/log/browse/outline.h"
#include "models/sql/unsafe_statement.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>

namespace relaylens::items {

QString Cell::text() const {
    QString joined;
    for (const Span& span : spans)
        joined += span.text;
    return joined;
}

QVariant Cell::data(int wanted_role) const {
    switch (wanted_role) {
    case Qt::DisplayRole: return text();
    case Qt::AccessibleDescriptionRole: return help;
    case role: return QVariant::fromValue(*this);
    default: return {};
    }
}

QString line_text(std::string_view text) {
    constexpr std::size_t wider_than_a_screen = 400;
    return QString::fromStdString(log::one_line(text, wider_than_a_screen));
}

Cell number_cell(const std::string& text, Cell::Ink ink) {
    return {.spans = {{QString::fromStdString(text), ink}}, .numeric = true};
}

Cell rows_cell(std::uint64_t count, binlog::RowAction action) {
    constexpr std::array<std::pair<const char*, Cell::Ink>, 3> looks{
        {{"+", Cell::Ink::Good}, {"", Cell::Ink::Warning}, {"−", Cell::Ink::Bad}}};
    const auto [sign, ink] = looks[std::to_underlying(action)];
    return number_cell(count == 0 ? "" : sign + format_count(count), ink);
}

QString unsafe_text(const std::vector<std::string_view>& reasons) {
    return line_text(fmt::to_string(fmt::join(reasons, ", ")));
}

QString unsafe_help(const std::vector<std::string_view>& reasons) {
    return QString::fromStdString(
        fmt::to_string(fmt::join(reasons | std::views::transform(sql::explain_unsafe), " ")));
}

} // namespace relaylens::items
