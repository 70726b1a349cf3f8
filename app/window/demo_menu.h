#pragma once

#include "app/demo/demo.h"
#include "models/items/job_runner.h"

#include <QMenu>

namespace relaylens::window {

/// Runs the demo's servers, and stages and heals its incidents.
class DemoMenu : public QMenu {
    Q_OBJECT

public:
    DemoMenu(const demo::DemoOptions& options, QWidget* parent);
    ~DemoMenu() override;

    /// Null until `started`.
    const demo::Demo* demo() const { return demo_.get(); }
    /// What is staged, or how to stage something.
    QString status_text() const { return status_text_; }

Q_SIGNALS:
    void started();
    void status_changed();
    /// These two are plain text.
    void failed_to_start(const QString& message);
    void problem(const QString& message);

private:
    void add_entries();
    void follow_incidents();

    std::shared_ptr<demo::Demo> demo_;
    std::array<QAction*, demo::incidents.size()> entries_{};
    std::array<demo::IncidentStatus, demo::incidents.size()> statuses_;
    QString status_text_;
    items::JobRunner starter_;
};

} // namespace relaylens::window
