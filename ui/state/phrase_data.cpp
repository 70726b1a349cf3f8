#include "ui/state/phrase_data.h"

#include "ui/theme/text.h"

namespace relaylens::state {

QVariant phrase_data(int role, const std::function<Phrase()>& phrase) {
    switch (role) {
    case Qt::DisplayRole: return phrase().text;
    case Qt::ToolTipRole: return theme::plain_tooltip(phrase().text);
    case Qt::ForegroundRole: return theme::color(phrase().tone);
    default: return {};
    }
}

} // namespace relaylens::state
