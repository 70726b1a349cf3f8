#include "models/items/cell.h"

#include "models/capture/outline.h"

namespace relaylens::items {

QString Cell::text() const {
    QString joined;
    for (const Span& span : spans)
        joined += span.text;
    return joined;
}

QVariant Cell::data(int wanted_role) const {
    switch (wanted_role) {
    case Qt::DisplayRole: return text();
    case Qt::AccessibleDescriptionRole: return help;
    case role: return QVariant::fromValue(*this);
    default: return {};
    }
}

QString line_text(std::string_view text) {
    constexpr std::size_t wider_than_a_screen = 400;
    return QString::fromStdString(capture::one_line(text, wider_than_a_screen));
}

} // namespace relaylens::items
