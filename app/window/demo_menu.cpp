#include "app/window/demo_menu.h"

#include "ui/theme/text.h"

#include <QApplication>
#include <QClipboard>
#include <QTimer>

namespace relaylens::window {

using demo::Phase;
using theme::qt;

DemoMenu::DemoMenu(const demo::DemoOptions& options, QWidget* parent) : QMenu(tr("&Demo"), parent) {
    setEnabled(false);
    setToolTipsVisible(true);
    starter_.start(
        [options](const std::stop_token& stop) { return std::make_shared<demo::Demo>(stop, options); },
        [this](const items::Result<std::shared_ptr<demo::Demo>>& running) {
            if (!running)
                return Q_EMIT failed_to_start(running.error());
            demo_ = *running;
            add_entries();
            Q_EMIT started();
        });
}

DemoMenu::~DemoMenu() {
    items::dispose(std::move(demo_));
}

void DemoMenu::add_entries() {
    for (const auto& incident : demo::incidents) {
        QAction* entry = entries_[std::to_underlying(incident.id)] = addAction(qt(incident.title));
        entry->setCheckable(true);
        entry->setToolTip(qt(incident.explanation));
        connect(entry, &QAction::triggered, this, [this, id = incident.id](bool checked) {
            if (checked)
                demo_->stage(id);
            else
                demo_->heal(id);
            follow_incidents();
        });
    }
    addSeparator();
    addAction(tr("Heal all"), this, [this] {
        for (const auto& incident : demo::incidents)
            demo_->heal(incident.id);
    });
    addAction(tr("Copy mysql command for the source"), this,
              [this] { QApplication::clipboard()->setText(qt(demo_->client_command())); });
    setEnabled(true);

    auto* timer = new QTimer(this);
    connect(timer, &QTimer::timeout, this, &DemoMenu::follow_incidents);
    timer->start(std::chrono::milliseconds(500));
    follow_incidents();
}

void DemoMenu::follow_incidents() {
    QStringList staged;
    for (const auto& incident : demo::incidents) {
        const auto index = std::to_underlying(incident.id);
        const auto status = demo_->status(incident.id);
        const bool on = status.phase == Phase::Staging || status.phase == Phase::Active;
        entries_[index]->setChecked(on);
        entries_[index]->setEnabled(!(on && incident.ends_by_itself));
        if (status.phase != Phase::Idle)
            staged.append(on ? qt(incident.title) : tr("%1 (healing)").arg(qt(incident.title)));
        if (std::exchange(statuses_[index], status) != status && !status.failure.empty())
            Q_EMIT problem(tr("%1 failed: %2").arg(qt(incident.title), qt(status.failure)));
    }
    const QString text = staged.isEmpty() ? tr("Stage an incident from the Demo menu")
                                          : tr("Staged: %1").arg(staged.join(tr(", ")));
    if (std::exchange(status_text_, text) != text)
        Q_EMIT status_changed();
}

} // namespace relaylens::window
