#pragma once

#include "models/items/job_runner.h"
#include "models/log/cache/capture_cache.h"

#include <QPushButton>
#include <QTimer>

namespace relaylens::events {

/// Says how full the cache is. Its menu sets the quota and what becomes of new captures, and erases
/// everything.
class CacheButton : public QPushButton {
    Q_OBJECT

public:
    enum class Caption : std::uint8_t { Short, WithUsage };

    CacheButton(log::CaptureCache cache, Caption caption, QWidget* parent = nullptr);

    /// Does in the background what a window that was killed could not do on quitting.
    void clear_up_after_crash();

Q_SIGNALS:
    /// The menu is about to open, and more may be added to it.
    void menu_wanted(QMenu* menu);
    void erased();
    void failed(const QString& why);

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    void measure();
    void change(std::function<void(const log::CaptureCache&)> work, std::function<void()> then = {});
    void fill_menu();
    void add_keep_choice();
    void ask_for_quota();
    QString usage_text() const;

    log::CaptureCache cache_;
    Caption caption_;
    log::CaptureCache::Usage usage_{.quota = log::default_capture_quota};
    QTimer timer_;
    items::JobRunner measuring_, changing_;
};

} // namespace relaylens::events
