#include "ui/report/request_fields.h"

#include "models/base/error.h"
#include "models/platform/io/user.h"
#include "ui/theme/controls.h"
#include "ui/theme/text.h"

#include <QComboBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLineEdit>
#include <QListWidget>

namespace relaylens::report {

using namespace Qt::StringLiterals;
using theme::qt;

RequestFields::RequestFields(Duration span, std::optional<WallTime> end, Zone zone, QWidget* parent)
    : QWidget(parent), zone_(zone), form_(new QFormLayout(this)), replicas_(new QListWidget),
      format_(new QComboBox), rows_(new QComboBox), file_(new QLineEdit) {
    form_->setContentsMargins({});
    // With its zone, the time is right even in the hour that the clocks repeat.
    const auto text_of = [zone](WallTime time) {
        return qt(format_time(time, zone, zone == Zone::Utc ? "%F %T UTC" : "%F %T %z"));
    };
    from_ = add_field(tr("&From"), "from", text_of(end.value_or(wall_now()) - span));
    from_->selectAll(); // It has the focus, and "12h" is typed in its place.
    to_ = add_field(tr("Un&til"), "to",
                    end ? text_of(std::chrono::ceil<std::chrono::seconds>(*end)) : u"now"_s);
    auto* hint =
        new theme::Label(tr("A time such as 2027-01-01 14:00 or yesterday 22:00 (%1), or an age such as 7d")
                             .arg(zone == Zone::Utc ? tr("UTC") : tr("local")),
                         theme::Tone::Muted);
    hint->setWordWrap(true);
    form_->addRow(QString(), hint);
    objective_ = add_field(tr("&Objective"), "objective", u"10s"_s);
    objective_->setToolTip(tr("The most lag that counts as good, on top of a replica's configured delay"));
    add_replica_list();
    add_file_fields();
}

QLineEdit* RequestFields::add_field(const QString& label, const char* name, const QString& text) {
    auto* field = new QLineEdit(text);
    field->setObjectName(name);
    form_->addRow(label, field);
    connect(field, &QLineEdit::textChanged, this, &RequestFields::changed);
    return field;
}

void RequestFields::add_replica_list() {
    replicas_->setObjectName("replicas");
    form_->addRow(tr("&Replicas"), replicas_);
    connect(replicas_, &QListWidget::itemChanged, this, &RequestFields::changed);
    auto* links = new QHBoxLayout;
    for (const auto state : {Qt::Checked, Qt::Unchecked}) {
        auto* link = theme::button(state == Qt::Checked ? tr("All") : tr("None"), theme::ButtonKind::Link);
        link->setObjectName(state == Qt::Checked ? "all_replicas" : "no_replicas");
        link->setAutoDefault(false);
        links->addWidget(link);
        connect(link, &QPushButton::clicked, this, [this, state] {
            for (int row = 0; row < replicas_->count(); ++row)
                replicas_->item(row)->setCheckState(state);
        });
    }
    links->addStretch();
    form_->addRow(QString(), links);
}

void RequestFields::add_file_fields() {
    format_->setObjectName("format");
    format_->addItem(tr("HTML, with charts"), u"html"_s);
    format_->addItem(tr("PDF, with charts"), u"pdf"_s);
    format_->addItem(tr("CSV, for a spreadsheet"), u"csv"_s);
    format_->addItem(tr("JSON, for programs"), u"json"_s);
    form_->addRow(tr("For&mat"), format_);
    rows_->setObjectName("rows");
    rows_->addItems({tr("One per sample"), tr("One per minute"), tr("One per hour")});
    rows_->setEnabled(false);
    form_->addRow(tr("Ro&ws"), rows_);

    file_->setObjectName("file");
    file_->setText(qt((home_folder() / format_time(wall_now(), zone_, "lag-%F-%H%M.html")).native()));
    auto* browse_button = theme::button(tr("&Browse…"));
    browse_button->setAutoDefault(false);
    form_->addRow(tr("F&ile"), file_);
    auto* right = new QHBoxLayout;
    right->addStretch();
    right->addWidget(browse_button);
    form_->addRow(QString(), right);

    connect(browse_button, &QPushButton::clicked, this, &RequestFields::browse);
    connect(rows_, &QComboBox::currentIndexChanged, this, &RequestFields::changed);
    connect(file_, &QLineEdit::textChanged, this, [this](const QString& name) {
        if (const int index = format_->findData(QFileInfo(name.trimmed()).suffix().toLower()); index >= 0)
            format_->setCurrentIndex(index);
    });
    connect(format_, &QComboBox::currentIndexChanged, this, [this] {
        const QString name = file_->text().trimmed();
        if (const QString old = QFileInfo(name).suffix().toLower();
            old != extension() && format_->findData(old) >= 0)
            file_->setText(name.chopped(old.size()) + extension());
        rows_->setEnabled(extension() == "csv"_L1 || extension() == "json"_L1);
        Q_EMIT changed();
    });
}

void RequestFields::browse() {
    const QString name = QFileDialog::getSaveFileName(this, tr("Save the report"), file_->text(),
                                                      tr("Reports (*.html *.pdf *.csv *.json)"));
    if (name.isEmpty())
        return;
    file_->setText(name);
    Q_EMIT file_picked(name);
}

void RequestFields::set_replicas(const std::vector<history::Series>& replicas) {
    for (const auto& replica : replicas) {
        auto* item = new QListWidgetItem(qt(replica_name(replica)));
        item->setData(Qt::UserRole, static_cast<qlonglong>(replica.id));
        item->setCheckState(Qt::Checked);
        replicas_->addItem(item);
    }
}

WallTime RequestFields::time_in(const QLineEdit* field, WallTime now) const {
    return parse_time(field->text().toStdString(), now, zone_);
}

LagReportRequest RequestFields::request() const {
    const WallTime now = wall_now();
    LagReportRequest request{.range = {time_in(from_, now), time_in(to_, now)},
                             .objective = parse_duration(objective_->text().toStdString()),
                             .rows = static_cast<history::Resolution>(rows_->currentIndex()),
                             .zone = zone_};
    check(request);
    for (int row = 0; row < replicas_->count(); ++row) {
        if (replicas_->item(row)->checkState() == Qt::Checked)
            request.series.push_back(replicas_->item(row)->data(Qt::UserRole).toLongLong());
    }
    if (std::ssize(request.series) == replicas_->count())
        request.series.clear();
    else if (request.series.empty())
        throw UsageError(tr("Choose at least one replica").toStdString());
    return request;
}

QString RequestFields::extension() const {
    return format_->currentData().toString();
}

std::filesystem::path RequestFields::file() const {
    QString name = file_->text().trimmed();
    if (name.isEmpty() || name.endsWith(u'/'))
        throw UsageError(tr("Give the report's file a name").toStdString());
    if (QFileInfo(name).suffix().toLower() != extension())
        name += u'.' + extension();
    return home_folder() / (name.startsWith("~/"_L1) ? name.sliced(2) : name).toStdString();
}

} // namespace relaylens::report
