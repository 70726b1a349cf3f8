#include "ui/events/exporter.h"

#include "models/base/text.h"
#include "ui/events/conflicts_dialog.h"
#include "ui/theme/text.h"

#include <QClipboard>
#include <QFileDialog>
#include <QGuiApplication>

namespace relaylens::events {
namespace {

using namespace Qt::StringLiterals;
using report::ExtractFormat;
using theme::qt;
using theme::Tone;

constexpr std::size_t clipboard_limit = 16 << 20;

Exporter::Format describe(ExtractFormat format) {
    return Exporter::formats()[std::to_underlying(format)];
}

struct Written {
    QString text; ///< For the clipboard.
    std::vector<std::string> cautions;
    std::optional<recovery::ConflictsFound> conflicts; ///< Then nothing was written.
};

Written write_out(const report::Extract& extract, ExtractFormat format, const QString& file,
                  const std::stop_token& stop) {
    Written written;
    const auto produce = [&](const WriteBytes& output) {
        written.cautions = report::write_extract(extract, format, output, stop);
    };
    try {
        if (!file.isEmpty()) {
            replace_file(QFile::encodeName(file).toStdString(), produce);
            return written;
        }
        std::string text;
        produce([&](std::string_view more) {
            if (text.size() + more.size() > clipboard_limit)
                throw Error("The clipboard takes " + format_bytes(clipboard_limit) +
                            ". Export to a file instead.");
            text += more;
        });
        // This drops a byte order mark, which belongs in files only.
        written.text = QStringDecoder(QStringDecoder::Utf8)(text);
    } catch (const recovery::ConflictsFound& conflicts) {
        written.conflicts = conflicts;
    }
    return written;
}

} // namespace

std::array<Exporter::Format, 4> Exporter::formats() {
    return {{{ExtractFormat::Json, tr("JSON"), u"jsonl"_s},
             {ExtractFormat::Csv, tr("CSV"), u"csv"_s},
             {ExtractFormat::Sql, tr("SQL"), u"sql"_s},
             {ExtractFormat::UndoSql, tr("undo SQL"), u"sql"_s}}};
}

Exporter::Exporter(QWidget* parent) : QObject(parent) {}

void Exporter::copy(const report::Extract& extract, ExtractFormat format) {
    write(extract, format, {});
}

void Exporter::save(report::Extract extract, ExtractFormat format) {
    const Format described = describe(format);
    auto* dialog = new QFileDialog(static_cast<QWidget*>(parent()), tr("Export as %1").arg(described.name));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setDefaultSuffix(described.suffix);
    dialog->selectFile((format == ExtractFormat::UndoSql ? u"undo."_s : u"changes."_s) + described.suffix);
    connect(
        dialog, &QFileDialog::fileSelected, this,
        [this, extract = std::move(extract), format](const QString& file) { write(extract, format, file); });
    dialog->open();
}

void Exporter::write(const report::Extract& extract, ExtractFormat format, const QString& file) {
    const bool copies = file.isEmpty();
    const QString name = describe(format).name;
    const QString nothing = copies ? tr("Nothing was copied. %1") : tr("Nothing was exported. %1");
    jobs_.restart([=](const std::stop_token& stop) { return write_out(extract, format, file, stop); },
                  [=, this](const items::Result<Written>& written) {
                      if (!written)
                          return Q_EMIT reported(nothing.arg(written.error()), Tone::Bad);
                      if (written->conflicts) {
                          Q_EMIT reported(nothing.arg(tr("Rows have changed since.")), Tone::Warning);
                          return ask_about_conflicts(static_cast<QWidget*>(parent()), *written->conflicts,
                                                     [=, this](recovery::Conflicts choice) {
                                                         report::Extract chosen = extract;
                                                         chosen.conflicts = choice;
                                                         write(chosen, format, file);
                                                     });
                      }
                      if (copies)
                          QGuiApplication::clipboard()->setText(written->text);
                      report_done(copies ? tr("Copied as %1.").arg(name) : tr("Exported to %1.").arg(file),
                                  written->cautions);
                  });
    Q_EMIT reported(copies ? tr("Copying as %1…").arg(name) : tr("Exporting to %1…").arg(file), Tone::Accent);
}

void Exporter::report_done(const QString& text, const std::vector<std::string>& cautions) {
    constexpr std::size_t cautions_shown = 3;
    QStringList lines{text};
    for (const std::string& caution : cautions | std::views::take(cautions_shown))
        lines << qt(caution);
    if (cautions.size() > cautions_shown)
        lines << tr("The script's comments have more.");
    Q_EMIT reported(lines.join(u'\n'), cautions.empty() ? Tone::Good : Tone::Warning);
}

} // namespace relaylens::events
