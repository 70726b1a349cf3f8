#include "ui/theme/tab_order.h"

#include <QLayout>
#include <QScrollArea>
#include <QSplitter>

#include <algorithm>

namespace relaylens::theme {
namespace {

void add_stops(QWidget& widget, QWidgetList& stops);

void add_stops(const QLayout& layout, QWidgetList& stops) {
    for (int place = 0; place < layout.count(); ++place) {
        if (QLayoutItem* item = layout.itemAt(place); item->widget())
            add_stops(*item->widget(), stops);
        else if (item->layout())
            add_stops(*item->layout(), stops);
    }
}

void add_stops(QWidget& widget, QWidgetList& stops) {
    if (!widget.isVisible() || !widget.isEnabled())
        return;
    if (((widget.focusPolicy() & Qt::TabFocus) && !widget.focusProxy()) ||
        &widget == widget.window()->focusWidget())
        stops.append(&widget);
    if (const auto* splitter = qobject_cast<QSplitter*>(&widget)) {
        for (int pane = 0; pane < splitter->count(); ++pane)
            add_stops(*splitter->widget(pane), stops);
    } else if (const auto* area = qobject_cast<QScrollArea*>(&widget); area && area->widget()) {
        add_stops(*area->widget(), stops);
    } else if (widget.layout()) {
        add_stops(*widget.layout(), stops);
    }
}

} // namespace

void move_focus(QWidget& root, bool forward) {
    QWidgetList stops;
    add_stops(root, stops);
    if (!forward)
        std::ranges::reverse(stops);
    if (!stops.isEmpty())
        stops[(stops.indexOf(root.window()->focusWidget()) + 1) % stops.size()]->setFocus(
            forward ? Qt::TabFocusReason : Qt::BacktabFocusReason);
}

} // namespace relaylens::theme
