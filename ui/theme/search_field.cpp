#include "ui/theme/search_field.h"

namespace relaylens::theme {

QLineEdit* search_field(const QString& prompt) {
    auto* field = new QLineEdit;
    field->setPlaceholderText(prompt);
    field->setAccessibleName(prompt);
    field->setClearButtonEnabled(true);
    field->setMaximumWidth(field->fontMetrics().averageCharWidth() * 24);
    return field;
}

} // namespace relaylens::theme
