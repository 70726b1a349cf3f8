#pragma once

#include <QVariantMap>

#include <span>
#include <vector>

class QTableView;
class QWidget;

namespace relaylens::theme {

/// How a table shares its width.
struct ColumnRules {
    /// By column; the last one also holds for those after it. A column of weight 0 is never cut. When room is
    /// short, the others share what is left by weight.
    std::vector<int> weights;
    /// The column that takes what none needs; -1 for the last.
    int filler = -1;
    /// In digits. Rather than cut a column to less, the table scrolls.
    int narrowest = 10;
    /// So many of the last columns are hidden, from the end, rather than cut one of those before them.
    int expendable = 0;
};

/// Keeps the columns as wide as the rows that have been in sight need. An edge that the user drags stays,
/// with those to its left, until one is double-clicked. If the table wraps, the rows in sight also get their
/// heights. Call it once the model is set.
void fit_columns(QTableView& table, ColumnRules rules);

/// Gives the fitted tables within `root` the dragged widths that `widths` has under their accessible names,
/// and notes there each drag. `widths` must outlive them.
void remember_columns(const QWidget& root, QVariantMap& widths);

struct ColumnWish {
    int width = 0;
    int weight = 0;
};

/// No column gets more than it wishes, and none is cut while another has more for its weight.
std::vector<int> share_width(std::span<const ColumnWish> wishes, int room, int narrowest);

} // namespace relaylens::theme
