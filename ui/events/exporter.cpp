#include "ui/events/exporter.h"

#include "models/base/text.h"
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

} // namespace

std::array<Exporter::Format, 4> Exporter::formats() {
    return {{{ExtractFormat::Json, tr("JSON"), u"jsonl"_s},
             {ExtractFormat::Csv, tr("CSV"), u"csv"_s},
             {ExtractFormat::Sql, tr("SQL"), u"sql"_s},
             {ExtractFormat::UndoSql, tr("undo SQL"), u"sql"_s}}};
}

Exporter::Exporter(QWidget* parent) : QObject(parent) {}

void Exporter::copy(report::Extract extract, ExtractFormat format) {
    struct Copied {
        QString text;
        std::vector<std::string> cautions;
    };
    cancel();
    jobs_.start(
        [extract = std::move(extract), format](const std::stop_token& stop) {
            std::string text;
            auto cautions = report::write_extract(
                extract, format,
                [&](std::string_view more) {
                    if (text.size() + more.size() > clipboard_limit)
                        throw Error("The clipboard takes " + format_bytes(clipboard_limit) +
                                    ". Export to a file instead.");
                    text += more;
                },
                stop);
            // This drops a byte order mark, which belongs in files only.
            return Copied{QStringDecoder(QStringDecoder::Utf8)(text), std::move(cautions)};
        },
        [this, format](const items::Result<Copied>& copied) {
            if (!copied)
                return Q_EMIT reported(tr("Nothing was copied. %1").arg(copied.error()), Tone::Bad);
            QGuiApplication::clipboard()->setText(copied->text);
            report_done(tr("Copied as %1.").arg(describe(format).name), copied->cautions);
        });
    Q_EMIT reported(tr("Copying as %1…").arg(describe(format).name), Tone::Accent);
}

void Exporter::save(report::Extract extract, ExtractFormat format) {
    const Format described = describe(format);
    auto* dialog = new QFileDialog(static_cast<QWidget*>(parent()), tr("Export as %1").arg(described.name));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setDefaultSuffix(described.suffix);
    dialog->selectFile((format == ExtractFormat::UndoSql ? u"undo."_s : u"changes."_s) + described.suffix);
    connect(dialog, &QFileDialog::fileSelected, this,
            [this, extract = std::move(extract), format](const QString& file) {
                write_file(extract, format, file);
            });
    dialog->open();
}

void Exporter::write_file(const report::Extract& extract, ExtractFormat format, const QString& file) {
    cancel();
    jobs_.start(
        [=](const std::stop_token& stop) {
            std::vector<std::string> cautions;
            replace_file(QFile::encodeName(file).toStdString(), [&](const WriteBytes& output) {
                cautions = report::write_extract(extract, format, output, stop);
            });
            return cautions;
        },
        [this, file](const items::Result<std::vector<std::string>>& cautions) {
            if (!cautions)
                return Q_EMIT reported(tr("Nothing was exported. %1").arg(cautions.error()), Tone::Bad);
            report_done(tr("Exported to %1.").arg(file), *cautions);
        });
    Q_EMIT reported(tr("Exporting to %1…").arg(file), Tone::Accent);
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
