#pragma once

#include "models/platform/io/temporary_folder.h"
#include "ui/events/activity_view.h"
#include "ui/events/events_view.h"

#include <QTableView>
#include <QTimer>
#include <QTreeView>

namespace relaylens::test {

/// The Events and Activity views, worked as a user works them. Each model has a QAbstractItemModelTester.
class EventsDriver {
public:
    EventsDriver();

    template <typename Widget>
    Widget& find(const char* name) const {
        auto* found = view.findChild<Widget*>(QString::fromLatin1(name));
        return found ? *found : *activity.findChild<Widget*>(QString::fromLatin1(name));
    }
    QTableView& list() const { return find<QTableView>("transactionTable"); }
    QTreeView& tree() const { return find<QTreeView>("eventTree"); }
    QTableView& values() const { return find<QTableView>("rowTable"); }
    int listed() const { return list().model()->rowCount(); }

    void click(const char* button) const;
    void type_filter(const QString& text) const;
    void go_to(const QString& text) const;
    /// Opens the context menu of the current cell, and follows `path` through its submenus.
    void choose_from_menu(QAbstractItemView& of, const QStringList& path) const;

    /// The text of all visible labels within the widget of that name.
    QString text_in(const char* name) const;
    /// The line of the list's current transaction.
    QString current_line() const;
    /// The labels from below the root to the current node, with " > " between them.
    QString current_path() const;
    std::vector<std::filesystem::path> cache_files() const;

    TemporaryFolder cache;
    events::EventsView view{cache / "captures"};
    events::ActivityView activity{view};
};

void click(QAbstractItemView& view, const QModelIndex& index, Qt::KeyboardModifiers modifiers = {});
void click(QTableView& table, int row, int column = 0, Qt::KeyboardModifiers modifiers = {});
/// Follows the entries of the open menu, and returns whether they were all there and enabled.
bool choose(const QStringList& path);

/// A line for each row, with " | " between `columns`, or between all.
QStringList lines_of(const QTableView& table, const std::vector<int>& columns = {});
/// The labels of the children.
QStringList children_of(const QModelIndex& parent);

} // namespace relaylens::test
