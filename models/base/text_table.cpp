#include "models/base/text_table.h"

#include "models/base/text.h"

#include <utf8proc.h>

#include <algorithm>

namespace relaylens {
namespace {

/// A Chinese character takes two columns, and a combining accent none. `utf8` is valid.
std::size_t terminal_width(std::string_view utf8) {
    std::size_t width = 0;
    for (utf8proc_int32_t character = 0; !utf8.empty(); width += utf8proc_charwidth(character))
        utf8.remove_prefix(utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(utf8.data()),
                                            std::ssize(utf8), &character));
    return width;
}

} // namespace

TextTable::TextTable(std::vector<Column> columns) : columns_(std::move(columns)), rows_(1) {
    std::ranges::transform(columns_, std::back_inserter(rows_.front()), printable, &Column::title);
}

void TextTable::add(const std::vector<std::string>& cells) {
    std::ranges::transform(cells, std::back_inserter(rows_.emplace_back()), printable);
}

std::vector<std::string> TextTable::lines() const {
    std::vector<std::string> lines(rows_.size());
    for (std::size_t column = 0; column < columns_.size(); ++column) {
        std::size_t width = 0;
        for (const auto& row : rows_)
            width = std::max(width, terminal_width(row.at(column)));
        for (std::size_t row = 0; row < rows_.size(); ++row) {
            const auto& cell = rows_[row][column];
            const std::string padding(width - terminal_width(cell), ' ');
            lines[row] += (columns_[column].align == Align::Left ? cell + padding : padding + cell) + "  ";
        }
    }
    for (auto& line : lines)
        line.resize(line.find_last_not_of(' ') + 1);
    return lines;
}

} // namespace relaylens
