#include "ui/trace/parts.h"

#include "ui/state/appearance.h"
#include "ui/theme/text.h"

#include <QBoxLayout>
#include <QLabel>

#include <map>

namespace relaylens::tracing {

void show_text(QLabel& label, const QString& text) {
    label.setText(text);
    label.setVisible(!text.isEmpty());
}

QBoxLayout* padded_column() {
    auto* column = new QVBoxLayout(new QWidget);
    column->setContentsMargins(theme::padding, theme::gap, theme::padding, 6);
    column->setSpacing(6);
    return column;
}

void add_shown(QLayout& layout, QWidget* widget) {
    layout.addWidget(widget);
    widget->show();
}

void delete_items(QLayout& layout) {
    while (const std::unique_ptr<QLayoutItem> item{layout.takeAt(0)}) {
        // It may be the button whose click is being handled.
        if (QWidget* widget = item->widget()) {
            widget->hide();
            widget->deleteLater();
        }
    }
}

QString named_place(const state::ViewState& view_state, const std::string& place) {
    const auto colon = std::min(place.find(':'), place.size());
    const auto uuid = gtid::Uuid::parse(place.substr(0, colon));
    return uuid ? state::origin_name(view_state, {*uuid}) + theme::qt(place.substr(colon)) : theme::qt(place);
}

} // namespace relaylens::tracing
