#pragma once

#include "models/history/tiers.h"
#include "models/items/job_runner.h"

#include <filesystem>

namespace relaylens::window {

/// Asks how long the history is to be kept, and tells the file.
class RetentionEditor : public QObject {
    Q_OBJECT

public:
    RetentionEditor(std::filesystem::path history_file, QWidget* window);

    void ask();

Q_SIGNALS:
    /// Both are plain text.
    void saved(const QString& summary);
    void problem(const QString& message);

private:
    void show_dialog(const history::Retention& present);

    std::filesystem::path history_file_;
    QWidget* window_;
    items::JobRunner job_;
};

} // namespace relaylens::window
