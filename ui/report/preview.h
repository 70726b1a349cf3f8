#pragma once

#include "models/items/job_runner.h"
#include "models/report/lag/report_file.h"

#include <QStackedWidget>

class QPlainTextEdit;
class QScrollArea;

namespace relaylens::theme {
class EmptyState;
}

namespace relaylens::report {

/// The first pages or rows of a report, made on another thread.
class Preview : public QStackedWidget {
    Q_OBJECT

public:
    explicit Preview(std::filesystem::path history_file, QWidget* parent = nullptr);

    void show_report(const LagReportRequest& request, ReportFormat format);
    void show_problem(const QString& message);

private:
    void show_pages(const QList<QImage>& pages, int page_count);

    std::filesystem::path history_file_;
    theme::EmptyState* message_;
    QScrollArea* pages_;
    QPlainTextEdit* rows_;
    items::JobRunner job_;
};

} // namespace relaylens::report
