#include "tests/window/driving/driving.h"

#include <QAbstractButton>
#include <QAbstractItemView>
#include <QLabel>
#include <QMainWindow>
#include <QMenuBar>

namespace relaylens::test {
namespace {

using namespace Qt::StringLiterals;

QAction* action_called(const QWidget& menu, QAnyStringView caption) {
    for (QAction* action : menu.actions()) {
        if (action->text().remove(u'&') == caption)
            return action;
    }
    throw std::runtime_error("No menu entry " + caption.toString().toStdString());
}

QModelIndexList all_rows(const QAbstractItemModel& model, const QModelIndex& parent = {}) {
    QModelIndexList rows;
    for (int row = 0; row < model.rowCount(parent); ++row)
        rows << model.index(row, 0, parent) << all_rows(model, model.index(row, 0, parent));
    return rows;
}

QString line_of(const QModelIndex& row) {
    QStringList cells;
    for (int column = 0; column < row.model()->columnCount(row.parent()); ++column)
        cells.append(row.siblingAtColumn(column).data().toString());
    cells.removeAll(QString());
    return cells.join(u" | "_s);
}

} // namespace

bool eventually(const std::function<bool()>& condition) {
    return QTest::qWaitFor(condition, std::chrono::seconds(90));
}

void click_button(const QWidget& parent, QAnyStringView caption) {
    QAbstractButton* found = nullptr;
    const auto is_it = [&](QAbstractButton* button) {
        found = button;
        return button->isVisible() && button->isEnabled() && button->text().remove(u'&') == caption;
    };
    if (!eventually([&] { return std::ranges::any_of(parent.findChildren<QAbstractButton*>(), is_it); }))
        throw std::runtime_error("No button " + caption.toString().toStdString());
    QTest::mouseClick(found, Qt::LeftButton, {}, {std::min(found->width() / 2, 8), found->height() / 2});
}

void click_row(QAbstractItemView& view, const QModelIndex& index) {
    view.scrollTo(index);
    QTest::mouseClick(view.viewport(), Qt::LeftButton, {}, view.visualRect(index).center());
}

void click_menu(QMainWindow& window, QAnyStringView menu, QAnyStringView entry) {
    QAction* title = action_called(*window.menuBar(), menu);
    QTest::mouseClick(window.menuBar(), Qt::LeftButton, {}, window.menuBar()->actionGeometry(title).center());
    QMenu* open = title->menu();
    if (!eventually([&] { return open->isVisible(); }))
        throw std::runtime_error("The menu does not open");
    QTest::mouseClick(open, Qt::LeftButton, {}, open->actionGeometry(action_called(*open, entry)).center());
}

void type_into(QWidget& field, const QString& text) {
    QTest::keySequence(&field, QKeySequence::SelectAll);
    QTest::keyClick(&field, Qt::Key_Delete);
    QTest::keyClicks(&field, text);
}

QString text_in(const QWidget& parent) {
    QStringList lines;
    for (const auto* widget : parent.findChildren<QWidget*>()) {
        if (widget->isVisible() &&
            (qobject_cast<const QLabel*>(widget) || qobject_cast<const QAbstractButton*>(widget)))
            lines.append(widget->property("text").toString());
    }
    return lines.join(u'\n').remove(QChar(0x200b));
}

QString rows_of(const QAbstractItemView& view) {
    QStringList lines;
    for (const auto& row : all_rows(*view.model()))
        lines.append(line_of(row));
    return lines.join(u'\n');
}

QModelIndex row_with(const QAbstractItemView& view, QAnyStringView text) {
    for (const auto& row : all_rows(*view.model())) {
        if (line_of(row).contains(text.toString()))
            return row;
    }
    return {};
}

} // namespace relaylens::test
