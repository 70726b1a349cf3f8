#include "ui/report/preview.h"

#include "models/base/error.h"
#include "models/report/lag/html_report.h"
#include "ui/report/paged_report.h"
#include "ui/theme/messages.h"
#include "ui/theme/text.h"

#include <QBoxLayout>
#include <QPlainTextEdit>
#include <QScrollArea>
#include <QScrollBar>

#include <variant>

namespace relaylens::report {
namespace {

constexpr int sheet_width = 700;
constexpr int max_pages = 6;

QString first_rows(const history::Reader& history, const LagReportRequest& request, ReportFormat format,
                   const std::stop_token& stop) {
    constexpr std::size_t max_bytes = 20'000;
    std::string text;
    try {
        write_rows(
            [&](std::string_view block) {
                text = block;
                throw Cancelled();
            },
            format, history, request, stop);
    } catch (const Cancelled&) {
        if (text.size() > max_bytes)
            text = text.substr(0, text.rfind('\n', max_bytes)) + "\n…";
    }
    return theme::qt(text);
}

struct FirstPages {
    QList<QImage> images;
    int page_count = 0; ///< Of the whole report.
};

FirstPages first_pages(const history::Reader& history, const LagReportRequest& request, qreal pixel_ratio,
                       const std::stop_token& stop) {
    PagedReport report(theme::qt(html_report(history, analyse(history, request, stop), request.zone, stop)));
    FirstPages pages{.page_count = report.page_count()};
    for (int page = 0; page < std::min(pages.page_count, max_pages); ++page)
        pages.images.emplace_back(report.page_image(page, qRound(sheet_width * pixel_ratio)))
            .setDevicePixelRatio(pixel_ratio);
    return pages;
}

using Excerpt = std::variant<QString, FirstPages>;

} // namespace

Preview::Preview(std::filesystem::path history_file, QWidget* parent)
    : QStackedWidget(parent), history_file_(std::move(history_file)), message_(new theme::EmptyState),
      pages_(new QScrollArea), rows_(new QPlainTextEdit) {
    setAccessibleName(tr("Preview"));
    message_->setObjectName("preview_message");
    pages_->setObjectName("preview_pages");
    pages_->setAlignment(Qt::AlignHCenter);
    pages_->setBackgroundRole(QPalette::Mid);
    rows_->setObjectName("preview_rows");
    rows_->setReadOnly(true);
    rows_->setLineWrapMode(QPlainTextEdit::NoWrap);
    rows_->setFont(theme::monospace_font());
    for (QWidget* page : std::initializer_list<QWidget*>{message_, pages_, rows_})
        addWidget(page);
    setMinimumWidth(sheet_width + 2 * theme::gap + pages_->verticalScrollBar()->sizeHint().width() + 4);
}

void Preview::show_report(const LagReportRequest& request, ReportFormat format) {
    message_->set_message(tr("Making the preview…"));
    setCurrentWidget(message_);
    job_.restart(
        [file = history_file_, request, format,
         ratio = devicePixelRatio()](const std::stop_token& stop) -> Excerpt {
            if (std::error_code failure; !std::filesystem::exists(file, failure) && !failure)
                throw Error(tr("Nothing has been recorded yet. Recording begins when you add a server.")
                                .toStdString());
            const history::Reader history(file);
            if (format == ReportFormat::Html)
                return first_pages(history, request, ratio, stop);
            return first_rows(history, request, format, stop);
        },
        [this](const items::Result<Excerpt>& excerpt) {
            if (!excerpt)
                return show_problem(excerpt.error());
            if (const auto* pages = std::get_if<FirstPages>(&*excerpt))
                return show_pages(pages->images, pages->page_count);
            rows_->setPlainText(std::get<QString>(*excerpt));
            setCurrentWidget(rows_);
        });
}

void Preview::show_problem(const QString& message) {
    job_.cancel();
    message_->set_message(tr("Nothing to preview"), message);
    setCurrentWidget(message_);
}

void Preview::show_pages(const QList<QImage>& pages, int page_count) {
    auto* sheets = new QWidget;
    auto* column = new QVBoxLayout(sheets);
    column->setContentsMargins(theme::gap, theme::gap, theme::gap, theme::gap);
    for (const QImage& page : pages) {
        auto* sheet = new QLabel;
        sheet->setPixmap(QPixmap::fromImage(page));
        column->addWidget(sheet);
    }
    if (page_count > pages.size())
        column->addWidget(new theme::Label(tr("The report has %1 pages in all.").arg(page_count)), 0,
                          Qt::AlignHCenter);
    pages_->setWidget(sheets);
    setCurrentWidget(pages_);
}

} // namespace relaylens::report
