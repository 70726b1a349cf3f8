#include "ui/readiness/account_field.h"

#include "models/base/error.h"
#include "ui/state/appearance.h"
#include "ui/theme/text.h"

#include <QBoxLayout>
#include <QLineEdit>

namespace relaylens::readiness {

AccountField::AccountField(state::ViewState& view_state, monitor::FindDefinition find_definition)
    : view_state_(view_state), find_definition_(std::move(find_definition)), name_(new QLineEdit),
      status_(new theme::ElidedLabel) {
    name_->setAccessibleName(tr("CDC account"));
    name_->setPlaceholderText(tr("user or user@host"));
    name_->setFixedWidth(fontMetrics().averageCharWidth() * 30);
    auto* check = theme::button(tr("Check grants"));
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(theme::padding, theme::gap, theme::padding, theme::gap / 2);
    row->addWidget(new theme::Label(name_->accessibleName()));
    row->addWidget(name_);
    row->addWidget(check);
    row->addWidget(status_, 1);
    connect(name_, &QLineEdit::returnPressed, this, &AccountField::read);
    connect(check, &QPushButton::clicked, this, &AccountField::read);
    read();
}

void AccountField::read() {
    job_.cancel();
    if (name_->text().trimmed().isEmpty()) {
        show_grants({}, tr("Name the account that the tool logs in with."));
        return;
    }
    try {
        const auto account = AccountName::parse(name_->text().toStdString());
        show_grants({}, tr("Reading its grants…"));
        job_.start(
            [account, servers = monitor::answering_definitions(view_state_.live(), find_definition_)](
                const std::stop_token& stop) { return monitor::read_cdc_grants(servers, account, stop); },
            [this](const items::Result<CdcGrants>& grants) {
                if (!grants)
                    return show_grants({}, grants.error(), theme::Tone::Bad);
                show_grants(*grants, tr("Read at %1.").arg(state::clock_time(view_state_, wall_now())));
            });
    } catch (const UsageError& mistake) {
        show_grants({}, theme::qt(mistake.what()), theme::Tone::Bad);
    }
}

void AccountField::show_grants(CdcGrants grants, const QString& status, theme::Tone tone) {
    grants_ = std::make_shared<const CdcGrants>(std::move(grants));
    status_->setText(status);
    status_->set_tone(tone);
    Q_EMIT grants_changed();
}

} // namespace relaylens::readiness
