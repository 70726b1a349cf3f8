#include "ui/connect/access_view.h"

#include "ui/theme/messages.h"
#include "ui/theme/text.h"

#include <QClipboard>
#include <QGridLayout>
#include <QGuiApplication>

namespace relaylens::connect {

using theme::qt;
using theme::Tone;

AccessView::AccessView(const mysql::AccessReport& report) {
    auto* grid = new QGridLayout(this);
    grid->setContentsMargins({});
    grid->setVerticalSpacing(3);
    grid->setColumnStretch(1, 1);
    const auto add_line = [&](Tone tone, const QString& text) {
        const int row = grid->rowCount();
        auto* label = new theme::Label(text);
        label->setWordWrap(true);
        grid->addWidget(new theme::Label(theme::sign(tone), tone), row, 0, Qt::AlignTop);
        grid->addWidget(label, row, 1);
        return label;
    };

    add_line(
        Tone::Good,
        tr("Logged in to %1 as %2 (%3)").arg(qt(report.version), qt(report.account), qt(report.transport)))
        ->setObjectName("logged_in");
    for (const auto& check : report.checks) {
        if (check.missing_grant.empty())
            add_line(Tone::Good, tr("May %1").arg(qt(check.purpose)));
        else
            add_line(Tone::Warning, tr("May not %1").arg(qt(check.purpose)));
    }
    if (!report.log_bin)
        add_line(Tone::Warning, tr("It writes no binlog (log_bin is off), so it has no events to show"));

    const auto grants = qt(report.missing_grants());
    if (grants.isEmpty())
        return;
    auto* statements = new theme::Label(grants);
    statements->setObjectName("grants");
    statements->setFont(theme::monospace_font());
    statements->setWordWrap(true);
    auto* copy = theme::button(tr("Copy"));
    copy->setObjectName("copy_grants");
    copy->setAutoDefault(false);
    QObject::connect(copy, &QPushButton::clicked,
                     [grants] { QGuiApplication::clipboard()->setText(grants); });
    auto* heading = new QHBoxLayout;
    heading->addWidget(
        new theme::Label(tr("The rest works without these. An administrator can add them:"), Tone::Muted), 1);
    heading->addWidget(copy);
    grid->addLayout(heading, grid->rowCount(), 0, 1, 2);
    grid->addWidget(statements, grid->rowCount(), 0, 1, 2);
}

} // namespace relaylens::connect
