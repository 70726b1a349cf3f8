#pragma once

#include "app/window/monitor_controller.h"
#include "app/window/picture_saver.h"
#include "app/window/preferences.h"
#include "ui/findings/notifier.h"
#include "ui/theme/messages.h"

#include <QMainWindow>

class QButtonGroup;
class QStackedWidget;

namespace relaylens::events {
class EventsView;
}
namespace relaylens::overview {
class OverviewView;
}

namespace relaylens::window {

class DemoMenu;
class Navigator;
class StatusBar;
class TimeBar;

class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    explicit MainWindow(const Startup& startup);
    ~MainWindow() override;

    const state::ViewState& view_state() const { return view_state_; }
    /// Null outside the demo, and until it has started.
    const demo::Demo* demo() const;

protected:
    bool focusNextPrevChild(bool next) override;
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void add_pages();
    void add_menus();
    void add_view_menu();
    void add_server_menu();
    QWidget* make_toolbar();
    theme::EmptyState* make_welcome();
    void connect_views();
    void run_demo(const demo::DemoOptions& options);

    void show_view();
    void follow_view_state();
    void follow_polls();
    void announce(const QString& summary);
    void show_problem(const QString& message);
    void export_report();
    void apply_preferences();
    void apply_and_write_preferences();
    void write_preferences();
    void open_demo_window();
    void ask_for_history();
    /// In place of this one, if that is empty.
    void open_window(const Startup& startup);
    void show_diagnostics();
    void show_about();

    Storage storage_;
    Preferences preferences_;
    state::ViewState view_state_;
    findings::Notifier notifier_{view_state_};
    MonitorController controller_;
    items::JobRunner saver_;
    PictureSaver pictures_{this};

    Navigator* navigator_ = nullptr;
    QFrame* toolbar_ = nullptr;
    QButtonGroup* tabs_ = nullptr;
    QWidgetList tools_for_the_present_; ///< They make room for the time bar.
    theme::Label* verdict_ = nullptr;
    theme::Notice* notice_;
    QStackedWidget* pages_;
    theme::EmptyState* welcome_ = nullptr;
    overview::OverviewView* overview_;
    events::EventsView* events_;
    StatusBar* status_bar_;
    TimeBar* time_bar_;
    DemoMenu* demo_menu_ = nullptr;
};

} // namespace relaylens::window
