#pragma once

#include <initializer_list>

class QTableView;

namespace relaylens::theme {

/// Fixed rows that are selected whole, no grid, and Tab leaves the table. Call it once the model is set.
/// `widths` are those of the first columns, in digits; the last column takes the rest.
void style_table(QTableView& table, std::initializer_list<int> widths);

} // namespace relaylens::theme
