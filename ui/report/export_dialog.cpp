#include "ui/report/export_dialog.h"

#include "models/base/error.h"
#include "models/report/lag/html_report.h"
#include "ui/report/paged_report.h"
#include "ui/report/preview.h"
#include "ui/report/request_fields.h"
#include "ui/theme/messages.h"
#include "ui/theme/text.h"

#include <QBoxLayout>
#include <QDialogButtonBox>
#include <QProgressBar>
#include <QTimer>

namespace relaylens::report {
namespace {

using namespace std::chrono_literals;
using theme::qt;

std::string write_pdf(const std::filesystem::path& file, const history::Reader& history,
                      const LagReportRequest& request, const std::stop_token& stop,
                      const Progress& progress) {
    const auto analysis = analyse(history, request, stop, progress);
    const QByteArray pdf = PagedReport(qt(html_report(history, analysis, request.zone, stop))).pdf(stop);
    replace_file(file, std::string_view(pdf));
    return describe_written(analysis, file);
}

/// Returns a summary, or nothing if there is a file that may not be replaced.
std::optional<std::string> export_to(const std::filesystem::path& file, bool may_replace,
                                     const std::filesystem::path& history_file,
                                     const LagReportRequest& request, const std::stop_token& stop,
                                     const Progress& progress) {
    refuse_to_replace_history(file, history_file);
    if (std::error_code unknown; !may_replace && std::filesystem::exists(file, unknown))
        return std::nullopt;
    const history::Reader history(history_file);
    const auto format = format_of(file);
    return format ? write_report(file, *format, history, request, stop, progress)
                  : write_pdf(file, history, request, stop, progress);
}

} // namespace

class ExportDialog::Form {
public:
    Form(ExportDialog& dialog, std::filesystem::path history_file, Duration span, std::optional<WallTime> end,
         Zone zone)
        : dialog_(dialog), history_file_(std::move(history_file)),
          fields_(new RequestFields(span, end, zone)), preview_(new Preview(history_file_)) {
        lay_out();
        connect_parts();
        listing_.start(
            [file = history_file_](const std::stop_token&) { return history::Reader(file).replicas(); },
            [this](const items::Result<std::vector<history::Series>>& replicas) {
                // The preview says what is wrong with the history.
                if (replicas)
                    fields_->set_replicas(*replicas);
            });
        refresh_preview();
    }

private:
    void lay_out() {
        notice_->setObjectName("problem");
        replace_->setObjectName("replace");
        export_->setObjectName("export");
        cancel_->setObjectName("cancel");
        export_->setDefault(true);
        progress_->hide();
        fields_->setMinimumWidth(340);

        auto* buttons = new QHBoxLayout;
        buttons->addWidget(progress_, 1);
        buttons->addStretch();
        auto* choices = new QDialogButtonBox;
        choices->addButton(cancel_, QDialogButtonBox::RejectRole);
        choices->addButton(export_, QDialogButtonBox::AcceptRole);
        buttons->addWidget(choices);
        auto* columns = new QHBoxLayout;
        columns->addWidget(fields_);
        columns->addWidget(preview_, 1);
        auto* rows = new QVBoxLayout(&dialog_);
        rows->setSpacing(theme::gap);
        rows->addLayout(columns, 1);
        rows->addWidget(notice_);
        rows->addLayout(buttons);
    }

    void connect_parts() {
        typing_pause_.setSingleShot(true);
        typing_pause_.setInterval(300ms);
        progress_tick_.setInterval(100ms);
        connect(fields_, &RequestFields::changed, &typing_pause_, qOverload<>(&QTimer::start));
        connect(fields_, &RequestFields::file_picked, &dialog_,
                [this](const QString& file) { may_replace_ = file.toStdString(); });
        connect(&typing_pause_, &QTimer::timeout, &dialog_, [this] { refresh_preview(); });
        connect(&progress_tick_, &QTimer::timeout, &dialog_, [this] { progress_->setValue(*percent_); });
        connect(export_, &QPushButton::clicked, &dialog_, [this] { start_export(); });
        connect(replace_, &QPushButton::clicked, &dialog_, [this] {
            may_replace_ = in_the_way_;
            start_export();
        });
        connect(cancel_, &QPushButton::clicked, &dialog_, &QDialog::reject);
        connect(&dialog_, &QDialog::rejected, &dialog_, [this] { writing_.cancel(); });
    }

    void refresh_preview() {
        try {
            const auto format = format_of("report." + fields_->extension().toStdString());
            preview_->show_report(fields_->request(), format.value_or(ReportFormat::Html));
        } catch (const Error& mistake) {
            preview_->show_problem(qt(mistake.what()));
        }
    }

    void start_export() {
        try {
            const std::filesystem::path file = fields_->file();
            const Progress progress = [percent = percent_](double share) {
                *percent = static_cast<int>(share * 100);
            };
            writing_.restart(
                [file, progress, may_replace = file == may_replace_, history = history_file_,
                 request = fields_->request()](const std::stop_token& stop) {
                    return export_to(file, may_replace, history, request, stop, progress);
                },
                std::bind_front(&Form::finish_export, this, file));
            notice_->set_message({});
            set_busy(true);
        } catch (const Error& mistake) {
            show_problem(qt(mistake.what()));
        }
    }

    void finish_export(const std::filesystem::path& file,
                       const items::Result<std::optional<std::string>>& summary) {
        if (!summary)
            return show_problem(summary.error());
        if (!*summary)
            return ask_to_replace(file);
        set_busy(false);
        Q_EMIT dialog_.exported(qt(**summary));
        dialog_.accept();
    }

    void ask_to_replace(const std::filesystem::path& file) {
        in_the_way_ = file;
        show_problem(tr("%1 exists already.").arg(qt(file.native())), theme::Tone::Warning);
        replace_->show();
    }

    void show_problem(const QString& message, theme::Tone tone = theme::Tone::Bad) {
        set_busy(false);
        replace_->hide();
        notice_->set_message(message, tone);
    }

    void set_busy(bool busy) {
        *percent_ = 0;
        progress_->setValue(0);
        progress_->setVisible(busy);
        fields_->setEnabled(!busy);
        export_->setEnabled(!busy);
        busy ? progress_tick_.start() : progress_tick_.stop();
    }

    ExportDialog& dialog_;
    const std::filesystem::path history_file_;
    std::filesystem::path in_the_way_;
    std::filesystem::path may_replace_;
    std::shared_ptr<std::atomic<int>> percent_ = std::make_shared<std::atomic<int>>();

    RequestFields* fields_;
    Preview* preview_;
    theme::Notice* notice_ = new theme::Notice;
    QPushButton* replace_ = notice_->add_button(tr("Re&place it"));
    QProgressBar* progress_ = new QProgressBar;
    QPushButton* cancel_ = theme::button(tr("Cancel"));
    QPushButton* export_ = theme::button(tr("&Export"), theme::ButtonKind::Primary);
    QTimer typing_pause_;
    QTimer progress_tick_;
    items::JobRunner listing_;
    items::JobRunner writing_;
};

ExportDialog::ExportDialog(std::filesystem::path history_file, Duration span, std::optional<WallTime> end,
                           Zone zone, QWidget* parent)
    : QDialog(parent), form_(std::make_unique<Form>(*this, std::move(history_file), span, end, zone)) {
    setWindowTitle(tr("Export a lag report"));
    resize(1120, 660);
}

ExportDialog::~ExportDialog() = default;

} // namespace relaylens::report
