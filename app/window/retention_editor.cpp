#include "app/window/retention_editor.h"

#include "models/base/error.h"
#include "models/history/retention.h"
#include "ui/theme/form_dialog.h"

#include <QLineEdit>

namespace relaylens::window {
namespace {

using namespace Qt::StringLiterals;
using namespace std::chrono_literals;

/// Exact, so that saving a field that was not edited changes nothing.
QString retention_text(const std::optional<Duration>& keep) {
    if (!keep)
        return {};
    if (*keep > 48h && *keep % 24h == 0s)
        return u"%1 d"_s.arg(*keep / 24h);
    return *keep % 1h == 0s ? u"%1 h"_s.arg(*keep / 1h) : u"%1 s"_s.arg(*keep / 1s);
}

} // namespace

RetentionEditor::RetentionEditor(std::filesystem::path history_file, QWidget* window)
    : QObject(window), history_file_(std::move(history_file)), window_(window) {}

void RetentionEditor::ask() {
    job_.restart([file = history_file_](const std::stop_token&) { return history::read_retention(file); },
                 [this](const items::Result<history::Retention>& present) {
                     present ? show_dialog(*present) : Q_EMIT problem(present.error());
                 });
}

void RetentionEditor::show_dialog(const history::Retention& present) {
    auto* dialog = new theme::FormDialog(tr("Keep history"),
                                         tr("How long to keep each level of detail, as in 48 h or 35 d. "
                                            "Summaries keep every peak. What is older "
                                            "than this is deleted for good."),
                                         tr("Save"), window_);
    const std::array fields{dialog->add_field(tr("Every poll"), retention_text(present.samples)),
                            dialog->add_field(tr("Minute summaries"), retention_text(present.minutes)),
                            dialog->add_field(tr("Hour summaries"), retention_text(present.hours))};
    dialog->ask([this, fields] {
        const auto typed = [&](int field) {
            return history::parse_retention(fields[field]->text().trimmed().toStdString());
        };
        const history::Retention wanted{typed(0), typed(1), typed(2)};
        if (!wanted.samples || wanted.samples > wanted.minutes || wanted.minutes > wanted.hours)
            throw UsageError(
                tr("Give three times, each at least as long as the one above it.").toStdString());
        job_.start([file = history_file_,
                    wanted](const std::stop_token&) { history::change_retention(file, wanted); },
                   [this, wanted](const items::Result<void>& changed) {
                       if (!changed)
                           return Q_EMIT problem(changed.error());
                       Q_EMIT saved(tr("History keeps polls for %1, minutes for %2 and hours for %3")
                                        .arg(retention_text(wanted.samples), retention_text(wanted.minutes),
                                             retention_text(wanted.hours)));
                   });
    });
}

} // namespace relaylens::window
