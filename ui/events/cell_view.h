#pragma once

#include <QAbstractItemView>

class QTableView;

namespace relaylens::events {

/// Makes `view` draw the items::Cell of each index, with its help or its cut-off text as a tooltip.
void show_cells(QAbstractItemView& view);
/// The same for a table, whose rows get one fixed height. Call it once the table has its model.
void show_cell_table(QTableView& table);

/// Puts the cells of that row on the clipboard, with tabs between them.
void copy_line(const QModelIndex& index);

/// Adds an entry to the context menu of `widget`. The shortcut works while the focus is inside it.
QAction* add_local_action(QWidget& widget, const QString& text, const QKeySequence& shortcut,
                          std::function<void()> triggered);

} // namespace relaylens::events
