#pragma once

#include "models/items/job_runner.h"
#include "models/report/extract/extract.h"
#include "ui/theme/theme.h"

class QWidget;

namespace relaylens::events {

/// Writes picked changes to the clipboard or to a file, in the background and one lot at a time.
class Exporter : public QObject {
    Q_OBJECT

public:
    struct Format {
        report::ExtractFormat format;
        QString name;   ///< "undo SQL"
        QString suffix; ///< "sql"
    };
    static std::array<Format, 4> formats();

    /// `parent` also owns the file dialog.
    explicit Exporter(QWidget* parent);

    void copy(const report::Extract& extract, report::ExtractFormat format);
    /// Asks for the file first.
    void save(report::Extract extract, report::ExtractFormat format);
    /// Leaves the clipboard and the file as they were.
    void cancel() { jobs_.cancel(); }
    bool busy() const { return jobs_.busy(); }

Q_SIGNALS:
    void reported(const QString& text, theme::Tone tone);

private:
    /// To the clipboard if `file` is empty.
    void write(const report::Extract& extract, report::ExtractFormat format, const QString& file);
    void report_done(const QString& text, const std::vector<std::string>& cautions);

    items::JobRunner jobs_;
};

} // namespace relaylens::events
