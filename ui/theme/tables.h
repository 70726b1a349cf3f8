#pragma once

class QTableView;

namespace relaylens::theme {

/// Rows that are selected whole, no grid, and Tab leaves the table. Text that is too long wraps to
/// `max_lines`, for which the table needs `fit_columns`. On one line it loses its middle, as the names of
/// servers differ at their ends.
void style_table(QTableView& table, int max_lines = 1);

} // namespace relaylens::theme
