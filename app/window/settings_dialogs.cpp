#include "app/window/settings_dialogs.h"

#include "models/base/error.h"
#include "ui/theme/form_dialog.h"
#include "ui/theme/text.h"

#include <QLineEdit>

namespace relaylens::window {

using namespace Qt::StringLiterals;
using theme::FormDialog;
using theme::qt;

void ask_for_patterns(connect::ServerBook& book, QWidget* window) {
    QStringList patterns;
    for (const auto& pattern : book.settings().discovery.allowed)
        patterns.append(qt(pattern.text()));
    auto* dialog = new FormDialog(
        FormDialog::tr("Connect automatically"),
        FormDialog::tr(
            "A server that is seen at one of these addresses is connected with the login of the server that "
            "named it. Any replica can claim any address, so allow only hosts that you trust with that "
            "login."),
        FormDialog::tr("Save"), window);
    auto* field = dialog->add_field(FormDialog::tr("Addresses"), patterns.join(u", "_s));
    field->setPlaceholderText(u"*.db.example.com, 10.0.0.0/16"_s);
    dialog->ask([&book, field] {
        std::vector<monitor::AddressPattern> allowed;
        for (const auto& pattern :
             field->text().replace(u',', u' ').simplified().split(u' ', Qt::SkipEmptyParts))
            allowed.emplace_back(pattern.toStdString());
        book.change_settings(
            [allowed](monitor::Settings& settings) { settings.discovery.allowed = allowed; });
    });
}

void ask_for_thresholds(connect::ServerBook& book, QWidget* window) {
    auto* dialog = new FormDialog(
        FormDialog::tr("Lag thresholds"),
        FormDialog::tr("A replica counts as lagging once it is this far behind, beyond any delay "
                       "that is configured for it."),
        FormDialog::tr("Save"), window);
    const auto add_field = [dialog](const QString& label, Duration present) {
        const QString shown = qt(format_duration(present));
        const QLineEdit* field = dialog->add_field(label, shown);
        // What is shown is rounded.
        return [=] { return field->text() == shown ? present : parse_duration(field->text().toStdString()); };
    };
    const auto warning = add_field(FormDialog::tr("Warning from"), book.settings().thresholds.warning);
    const auto critical = add_field(FormDialog::tr("Critical from"), book.settings().thresholds.critical);
    dialog->ask([=, &book] {
        const replication::LagThresholds thresholds{warning(), critical()};
        if (thresholds.warning < std::chrono::milliseconds(1) || thresholds.warning > thresholds.critical)
            throw UsageError(
                FormDialog::tr("The warning must come after zero, and no later than the critical one.")
                    .toStdString());
        book.change_settings([thresholds](monitor::Settings& settings) { settings.thresholds = thresholds; });
    });
}

} // namespace relaylens::window
