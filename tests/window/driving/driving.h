#pragma once

#include <QTest>
#include <QWidget>

class QAbstractItemView;
class QMainWindow;

/// Waits long, for loaded machines, and looks often.
#define EVENTUALLY(condition)                                                                                \
    QVERIFY2(relaylens::test::eventually([&] { return bool(condition); }), #condition)

// Finds widgets by what a user or a screen reader knows of them, and works them with mouse and keys.
// What is not on the screen is an exception, which fails the test.
namespace relaylens::test {

bool eventually(const std::function<bool()>& condition);

/// The first visible one; with `name`, the first with that accessible name or object name. Null if there is
/// none.
template <typename Widget>
Widget* look_for(const QWidget& parent, QAnyStringView name = {}) {
    for (auto* widget : parent.findChildren<Widget*>()) {
        if (widget->isVisible() &&
            (name.isEmpty() || widget->accessibleName() == name || widget->objectName() == name))
            return widget;
    }
    return nullptr;
}

template <typename Widget>
Widget& find(const QWidget& parent, QAnyStringView name = {}) {
    if (!eventually([&] { return look_for<Widget>(parent, name) != nullptr; }))
        throw std::runtime_error(std::string("Not shown: ") + Widget::staticMetaObject.className() + ' ' +
                                 name.toString().toStdString());
    return *look_for<Widget>(parent, name);
}

void click_button(const QWidget& parent, QAnyStringView caption);
void click_row(QAbstractItemView& view, const QModelIndex& index);
/// Captions are given without their ampersands.
void click_menu(QMainWindow& window, QAnyStringView menu, QAnyStringView entry);
/// Replaces what the field holds.
void type_into(QWidget& field, const QString& text);

/// What the visible labels and buttons say, a line each.
QString text_in(const QWidget& parent);
/// A line for each row, also of a tree, with " | " between the cells that are not empty.
QString rows_of(const QAbstractItemView& view);
/// The first row, also of a tree, whose line has `text` in it. Invalid if there is none.
QModelIndex row_with(const QAbstractItemView& view, QAnyStringView text);

} // namespace relaylens::test
