#pragma once

#include <string>
#include <vector>

namespace relaylens {

/// Columns of text for a terminal. Cells are made printable, so they may come from anywhere.
class TextTable {
public:
    enum class Align { Left, Right };
    struct Column {
        std::string title;
        Align align = Align::Left;
    };

    explicit TextTable(std::vector<Column> columns);

    /// One cell for each column.
    void add(const std::vector<std::string>& cells);
    /// The titles, then the rows, without line ends.
    std::vector<std::string> lines() const;

private:
    std::vector<Column> columns_;
    std::vector<std::vector<std::string>> rows_;
};

} // namespace relaylens
