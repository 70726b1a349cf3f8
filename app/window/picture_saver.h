#pragma once

#include "models/items/job_runner.h"

#include <QWidgetList>

namespace relaylens::window {

/// Asks where to save a picture of some widgets, and writes it as PNG or SVG.
class PictureSaver : public QObject {
    Q_OBJECT

public:
    explicit PictureSaver(QWidget* window);

    /// The picture is of this moment. `name` is offered for the file.
    void save(const QWidgetList& widgets, const QString& name);

Q_SIGNALS:
    /// Both are plain text.
    void saved(const QString& summary);
    void problem(const QString& message);

private:
    QWidget* window_;
    items::JobRunner writer_;
};

} // namespace relaylens::window
