#include "app/window/demo_menu.h"
#include "app/window/main_window.h"
#include "app/window/navigator.h"
#include "app/window/retention_editor.h"
#include "app/window/settings_dialogs.h"
#include "app/window/time_bar.h"
#include "ui/diagnostics/diagnostics_dialog.h"
#include "ui/overview/overview_view.h"
#include "ui/state/server_actions.h"
#include "ui/theme/text.h"

#include <QActionGroup>
#include <QApplication>
#include <QButtonGroup>
#include <QMenuBar>
#include <QMessageBox>
#include <QStackedWidget>

namespace relaylens::window {

using namespace Qt::StringLiterals;
using theme::qt;

void MainWindow::add_menus() {
    QMenu* file = menuBar()->addMenu(tr("&File"));
    file->addAction(tr("&Add server…"), QKeySequence::New, &controller_, &MonitorController::ask_for_server);
    file->addAction(tr("&Open binlog…"), QKeySequence::Open, events_, &events::EventsView::choose_files);
    file->addAction(tr("Open &history…"), this, &MainWindow::ask_for_history);
    auto* retention = new RetentionEditor(storage_.history, this);
    connect(retention, &RetentionEditor::saved, this, &MainWindow::announce);
    connect(retention, &RetentionEditor::problem, this, &MainWindow::show_problem);
    file->addAction(tr("&Keep history…"), retention, &RetentionEditor::ask);
    file->addSeparator();
    const auto add_picture = [&](const QString& caption, const QString& name, auto widgets) {
        file->addAction(caption, this, [=, this] { pictures_.save(widgets(), name); });
    };
    add_picture(tr("Save &topology as a picture…"), u"topology"_s,
                [this] { return QWidgetList{overview_->topology().focusProxy()}; });
    add_picture(tr("Save &lag chart as a picture…"), u"lag"_s, [this] { return overview_->lag().picture(); });
    add_picture(tr("Save this &view as a picture…"), u"relaylens"_s,
                [this] { return QWidgetList{pages_->currentWidget()}; });
    file->addAction(tr("&Export report…"), Qt::CTRL | Qt::Key_E, this, &MainWindow::export_report);
    file->addSeparator();
    file->addAction(tr("&Quit"), Qt::CTRL | Qt::Key_Q, qApp, &QApplication::closeAllWindows);

    add_view_menu();
    add_server_menu();
    if (demo_menu_)
        menuBar()->addMenu(demo_menu_);

    QMenu* help = menuBar()->addMenu(tr("&Help"));
    if (!demo_menu_)
        help->addAction(tr("Start the &demo"), this, &MainWindow::open_demo_window);
    help->addAction(tr("D&iagnostics"), this, &MainWindow::show_diagnostics);
    help->addAction(tr("&About Relaylens"), this, &MainWindow::show_about);
}

void MainWindow::add_view_menu() {
    QMenu* menu = menuBar()->addMenu(tr("&View"));
    menu->addActions(navigator_->steps());
    menu->addSeparator();
    for (QAbstractButton* tab : tabs_->buttons()) {
        QAction* entry =
            menu->addAction(tab->text(), Qt::CTRL | static_cast<Qt::Key>(Qt::Key_1 + tabs_->id(tab)), tab,
                            &QAbstractButton::click);
        entry->setVisible(tabs_->id(tab) != Trace);
        connect(tab, &QAbstractButton::toggled, entry, [entry] { entry->setVisible(true); });
    }

    menu->addSeparator();
    menu->addAction(tr("&Go to a time…"), Qt::CTRL | Qt::Key_T, time_bar_, &TimeBar::ask_for_time);

    const auto add_choices = [&]<typename Value>(Value& preference, const QStringList& captions) {
        menu->addSeparator();
        auto* group = new QActionGroup(menu);
        for (int index = 0; const auto& caption : captions) {
            const auto value = static_cast<Value>(index++);
            QAction* choice = group->addAction(menu->addAction(caption, this, [this, &preference, value] {
                preference = value;
                apply_and_write_preferences();
            }));
            choice->setCheckable(true);
            choice->setChecked(preference == value);
        }
    };
    add_choices(preferences_.zone, {tr("Local &time"), tr("&UTC")});
    add_choices(preferences_.scheme, {tr("&System colours"), tr("&Light"), tr("&Dark")});
    menu->addSeparator();
    QAction* notify = menu->addAction(tr("&Notify of critical findings"), this, [this](bool checked) {
        preferences_.notify = checked;
        apply_and_write_preferences();
    });
    notify->setCheckable(true);
    notify->setChecked(preferences_.notify);
}

void MainWindow::add_server_menu() {
    QMenu* menu = menuBar()->addMenu(tr("&Servers"));
    connect(menu, &QMenu::aboutToShow, this, [this, menu] {
        menu->clear();
        if (const auto* server = view_state_.selected()) {
            menu->addAction(theme::plain_caption(qt(server->name)))->setEnabled(false);
            add_server_actions(*menu, view_state_, *server);
            menu->addSeparator();
        }
        menu->addAction(tr("Connect &all that are seen"), &view_state_,
                        &state::ViewState::connect_all_requested)
            ->setEnabled(!view_state_.past() &&
                         std::ranges::contains(view_state_.servers(), replication::Contact::Seen,
                                               &state::Server::contact));
        menu->addAction(tr("Connect a&utomatically…"), this,
                        [this] { ask_for_patterns(controller_.book(), this); });
        menu->addAction(tr("&Lag thresholds…"), this,
                        [this] { ask_for_thresholds(controller_.book(), this); });
    });
}

void MainWindow::show_diagnostics() {
    auto* dialog = findChild<diagnostics::DiagnosticsDialog*>();
    if (!dialog)
        dialog = new diagnostics::DiagnosticsDialog(this);
    dialog->show();
    dialog->activateWindow();
}

void MainWindow::show_about() {
    QMessageBox::about(
        this, tr("About Relaylens"),
        tr("<b>Relaylens %1</b><p>A read-only monitor for MySQL replication.</p>"
           "<p>Free software under the GNU General Public License, version 3 or later. Built with Qt %2.</p>")
            .arg(QLatin1StringView(RELAYLENS_VERSION), QLatin1StringView(qVersion())));
}

} // namespace relaylens::window
