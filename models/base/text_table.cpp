#include "models/base/text_table.h"

#include "models/base/text.h"
#include "models/base/utf8.h"

#include <algorithm>

namespace relaylens {

TextTable::TextTable(std::vector<Column> columns) : columns_(std::move(columns)), rows_(1) {
    std::ranges::transform(columns_, std::back_inserter(rows_.front()), &Column::title);
}

void TextTable::add(const std::vector<std::string>& cells) {
    std::ranges::transform(cells, std::back_inserter(rows_.emplace_back()), printable);
}

std::vector<std::string> TextTable::lines() const {
    std::vector<std::string> lines(rows_.size());
    for (std::size_t column = 0; column < columns_.size(); ++column) {
        std::size_t width = 0;
        for (const auto& row : rows_)
            width = std::max(width, count_characters(row.at(column)));
        for (std::size_t row = 0; row < rows_.size(); ++row) {
            const auto& cell = rows_[row][column];
            const std::string padding(width - count_characters(cell), ' ');
            lines[row] += (columns_[column].align == Align::Left ? cell + padding : padding + cell) + "  ";
        }
    }
    for (auto& line : lines)
        line.resize(line.find_last_not_of(' ') + 1);
    return lines;
}

} // namespace relaylens
