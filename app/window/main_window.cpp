#include "app/window/main_window.h"

#include "app/window/demo_menu.h"
#include "app/window/navigator.h"
#include "app/window/splitter_memory.h"
#include "app/window/status_bar.h"
#include "app/window/time_bar.h"
#include "models/history/reader.h"
#include "ui/events/activity_view.h"
#include "ui/events/events_view.h"
#include "ui/findings/findings_panel.h"
#include "ui/gtids/gtids_view.h"
#include "ui/overview/overview_view.h"
#include "ui/readiness/readiness_view.h"
#include "ui/report/export_dialog.h"
#include "ui/theme/column_fit.h"
#include "ui/theme/logo.h"
#include "ui/theme/tab_order.h"
#include "ui/theme/text.h"
#include "ui/trace/reach_strip.h"
#include "ui/trace/trace_view.h"

#include <QApplication>
#include <QBoxLayout>
#include <QButtonGroup>
#include <QFileDialog>
#include <QMimeData>
#include <QScreen>
#include <QStackedWidget>
#include <QStyle>
#include <QtEvents>

namespace relaylens::window {

using namespace Qt::StringLiterals;
using theme::ButtonKind;
using theme::qt;
using theme::Tone;

namespace {

constexpr Duration max_span_with_transactions = std::chrono::days(1);
constexpr std::int64_t max_marked_findings = 1000;

overview::ReadRecord record_reader(std::shared_ptr<const history::Recorder> recorder,
                                   const std::filesystem::path& file) {
    return [recorder = std::move(recorder), file](const history::ChartQuery& query,
                                                  const std::stop_token& stop) {
        overview::Record record{recorder->chart(query, stop)};
        try {
            const history::Reader reader(file);
            record.changes = reader.changes(query.range, max_marked_findings);
            if (query.range.to - query.range.from <= max_span_with_transactions)
                record.activity = reader.activity(query.range);
        } catch (const Error&) {
            return record; // The chart goes on without a file, and the recorder says what is wrong with it.
        }
        return record;
    };
}

} // namespace

MainWindow::MainWindow(const Startup& startup)
    : storage_(startup), preferences_(Preferences::load(storage_.preferences)),
      controller_(startup, storage_, view_state_, this), notice_(new theme::Notice),
      pages_(new QStackedWidget), overview_(new overview::OverviewView(
                                      view_state_, record_reader(controller_.recorder(), storage_.history))),
      events_(new events::EventsView(storage_.cache, storage_.settings.parent_path() / "cache-quota")),
      status_bar_(new StatusBar(view_state_, *controller_.recorder(), this)),
      time_bar_(new TimeBar(view_state_, storage_.history)) {
    if (startup.demo)
        run_demo(*startup.demo);
    else
        welcome_ = make_welcome();
    welcome_->add_icon(theme::logo());
    add_pages();

    connect(notice_->add_button(tr("Dismiss")), &QPushButton::clicked, this, [this] { show_problem({}); });
    auto* notice_row = new QHBoxLayout(new QWidget);
    notice_row->setContentsMargins(theme::gap, theme::gap, theme::gap, 0);
    notice_row->addWidget(notice_);
    setCentralWidget(new QWidget);
    auto* column = new QVBoxLayout(centralWidget());
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(make_toolbar());
    column->addWidget(notice_row->parentWidget());
    column->addWidget(pages_, 1);

    add_menus();
    setStatusBar(status_bar_);
    setWindowIcon(theme::logo());
    setAcceptDrops(true);
    events_->set_saved_filters(preferences_.filters);
    // The window manager's frame is not known before the window is shown.
    constexpr QSize room_for_frame(8, 40);
    if (!restoreGeometry(preferences_.geometry))
        resize(QSize(1440, 900).boundedTo(screen()->availableSize() - room_for_frame));
    remember_splitters(*this, preferences_.splitters);
    theme::remember_columns(*this, preferences_.columns);
    if (preferences_.server_table)
        overview_->topology().show_table();

    show_problem({});
    connect_views();
    apply_preferences();
    follow_polls();
    if (!startup.history_file.empty())
        connect(&controller_, &MonitorController::found_no_servers, time_bar_, &TimeBar::go_to_last_recorded);
    if (!startup.binlogs.empty())
        events_->open_files(startup.binlogs);
}

MainWindow::~MainWindow() {
    // The views use the view state and the controller, which would otherwise go first.
    delete takeCentralWidget();
}

const demo::Demo* MainWindow::demo() const {
    return demo_menu_ ? demo_menu_->demo() : nullptr;
}

void MainWindow::add_pages() {
    view_state_.set_logins([this](state::ServerKey key) {
        return controller_.definition(key).transform([](const auto& server) { return server.connection; });
    });
    auto* reach = new tracing::ReachStrip(view_state_);
    auto* events_page = new QWidget;
    events_page->setFocusProxy(events_);
    auto* column = new QVBoxLayout(events_page);
    column->setContentsMargins(theme::gap, theme::gap, theme::gap, theme::gap);
    events_->setContentsMargins({});
    column->addWidget(events_, 1);
    column->addWidget(reach);
    auto* trace = new tracing::TraceView(view_state_);
    auto* checklists = new readiness::ReadinessView(
        view_state_, [this](state::ServerKey key) { return controller_.definition(key); });
    connect(checklists, &readiness::ReadinessView::present_requested, time_bar_, &TimeBar::return_to_live);
    for (auto* page :
         std::initializer_list<QWidget*>{overview_, events_page, new events::ActivityView(*events_),
                                         new gtids::GtidsView(view_state_), checklists, trace, welcome_})
        pages_->addWidget(page);
    navigator_ = new Navigator(view_state_, controller_, {*time_bar_, *events_, *reach, *trace});
}

void MainWindow::run_demo(const demo::DemoOptions& options) {
    welcome_ =
        new theme::EmptyState(tr("Starting the demo…"),
                              tr("Four MySQL servers are starting on this machine, in a temporary folder. "
                                 "They end with this window."));
    demo_menu_ = new DemoMenu(options, this);
    connect(demo_menu_, &DemoMenu::started, this, [this] {
        for (const auto& server : demo()->servers())
            controller_.add(server);
    });
    connect(demo_menu_, &DemoMenu::failed_to_start, this, [this](const QString& message) {
        welcome_->set_message(tr("The demo cannot start"), message, Tone::Bad);
    });
    connect(demo_menu_, &DemoMenu::status_changed, this,
            [this] { status_bar_->set_demo_status(demo_menu_->status_text()); });
    connect(demo_menu_, &DemoMenu::problem, this, &MainWindow::show_problem);
}

theme::EmptyState* MainWindow::make_welcome() {
    auto* welcome = new theme::EmptyState(
        tr("Watch MySQL replication"),
        tr("Add one server, and Relaylens finds its sources and replicas. It only ever reads.\n"
           "Or open a binlog file, or try it on four servers that it starts on this machine."));
    connect(welcome->add_button(tr("Add server"), ButtonKind::Primary), &QPushButton::clicked, &controller_,
            &MonitorController::ask_for_server);
    connect(welcome->add_button(tr("Open binlog")), &QPushButton::clicked, events_,
            &events::EventsView::choose_files);
    connect(welcome->add_button(tr("Start the demo")), &QPushButton::clicked, this,
            &MainWindow::open_demo_window);
    return welcome;
}

QWidget* MainWindow::make_toolbar() {
    QFrame* toolbar = toolbar_ = new QFrame;
    toolbar->setObjectName("toolbar");
    auto* row = new QHBoxLayout(toolbar);
    row->setContentsMargins(theme::gap, 0, theme::gap, 1);
    // It has room for the time bar's two lines, so that the chart stays under the pointer.
    toolbar->setFixedHeight(theme::row_height() + 16);
    row->addWidget(navigator_);
    tabs_ = new QButtonGroup(this);
    for (const auto& [view, caption] : {std::pair{Overview, tr("Overview")},
                                        {Events, tr("Events")},
                                        {Activity, tr("Activity")},
                                        {Gtids, tr("GTIDs")},
                                        {Readiness, tr("Readiness")},
                                        {Trace, tr("Trace")}}) {
        tabs_->addButton(theme::button(caption, ButtonKind::Tab), view);
        row->addWidget(tabs_->button(view));
    }
    tabs_->button(Trace)->hide();
    connect(tabs_, &QButtonGroup::idClicked, this, [this](int view) {
        // A stream costs real servers something, so there the user starts it.
        if (demo() && (view == Events || view == Activity) && events_->status_text().isEmpty())
            events_->open_server(demo()->servers().front());
        navigator_->go_to(static_cast<View>(view));
    });
    row->addWidget(time_bar_, 1);
    row->addStretch();

    verdict_ = new theme::Label;
    row->addWidget(verdict_);
    const auto add_button = [&](const QString& caption, auto* receiver, auto slot) {
        auto* button = theme::button(caption);
        row->addWidget(button);
        connect(button, &QPushButton::clicked, receiver, slot);
        return button;
    };
    tools_for_the_present_ = {add_button(tr("Add server"), &controller_, &MonitorController::ask_for_server),
                              add_button(tr("Open binlog"), events_, &events::EventsView::choose_files)};
    add_button(tr("Export report"), this, &MainWindow::export_report);
    return toolbar;
}

void MainWindow::connect_views() {
    connect(&view_state_, &state::ViewState::changed, this, &MainWindow::follow_view_state);
    connect(navigator_, &Navigator::moved, this, &MainWindow::show_view);
    connect(events_, &events::EventsView::status_changed, status_bar_, &StatusBar::set_events_status);
    connect(&view_state_, &state::ViewState::polled, this, &MainWindow::follow_polls);
    connect(time_bar_, &TimeBar::problem, this, &MainWindow::show_problem);
    connect(&pictures_, &PictureSaver::problem, this, &MainWindow::show_problem);
    connect(&pictures_, &PictureSaver::saved, this, &MainWindow::announce);
    connect(&controller_, &MonitorController::problem, this, &MainWindow::show_problem);
    connect(status_bar_, &StatusBar::history_failed, this, &MainWindow::show_problem);
    connect(&notifier_, &findings::Notifier::raised, this, [this] { QApplication::alert(this); });
}

void MainWindow::show_view() {
    const View view = navigator_->view();
    tabs_->button(view)->show();
    tabs_->button(view)->setChecked(true);
    QWidget* page = (view == Overview || view == Gtids || view == Readiness) && view_state_.servers().empty()
                        ? welcome_
                        : pages_->widget(view);
    if (page != pages_->currentWidget()) {
        pages_->setCurrentWidget(page);
        page->setFocus();
    }
}

void MainWindow::follow_view_state() {
    show_view();
    events_->set_server_names(view_state_.names());
    events_->note_delays(view_state_.snapshot());
    if (const bool past = view_state_.past().has_value(); toolbar_->property("past").toBool() != past) {
        toolbar_->setProperty("past", past);
        for (QWidget* tool : tools_for_the_present_)
            tool->setVisible(!past);
        toolbar_->setStyleSheet(u"* {}"_s); // Has it and its buttons styled anew.
        follow_polls();
    }
}

void MainWindow::follow_polls() {
    events_->set_servers(controller_.definitions());
    controller_.record_stream(events_->stream());
    const auto tally = findings::tally_of(view_state_.live());
    const bool live = std::ranges::contains(view_state_.live().servers, replication::Contact::Connected,
                                            &state::Server::contact);
    if (tally.text.isEmpty())
        verdict_->setText(live && !view_state_.past() ? tr("● Live") : QString());
    else
        verdict_->setText(view_state_.past() ? tr("%1 now").arg(tally.with_sign()) : tally.with_sign());
    verdict_->set_tone(tally.text.isEmpty() ? Tone::Good : tally.tone);
    const QString title = demo_menu_ ? tr("Relaylens demo") : u"Relaylens"_s;
    setWindowTitle(tally.text.isEmpty() ? title : tally.text + u" – "_s + title);
}

void MainWindow::show_problem(const QString& message) {
    notice_->set_message(message);
    notice_->parentWidget()->setVisible(!message.isEmpty());
}

void MainWindow::announce(const QString& summary) {
    constexpr int milliseconds_shown = 10'000;
    status_bar_->showMessage(summary, milliseconds_shown);
}

void MainWindow::export_report() {
    auto* dialog = new report::ExportDialog(storage_.history, overview_->lag().span(), overview_->lag().end(),
                                            preferences_.zone, this);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &report::ExportDialog::exported, this, &MainWindow::announce);
    dialog->open();
}

void MainWindow::apply_preferences() {
    theme::apply(preferences_.scheme);
    notifier_.set_enabled(preferences_.notify);
    events_->set_zone(preferences_.zone);
    view_state_.set_zone(preferences_.zone);
}

void MainWindow::apply_and_write_preferences() {
    apply_preferences();
    write_preferences();
}

void MainWindow::write_preferences() {
    preferences_.geometry = saveGeometry();
    preferences_.server_table = overview_->topology().shows_table();
    preferences_.filters = events_->filters_to_save();
    saver_.start([preferences = preferences_, storage = storage_](
                     const std::stop_token&) { return preferences.save(storage.preferences); },
                 [this](const items::Result<bool>& saved) {
                     if (!saved.value_or(false))
                         show_problem(tr("Cannot write %1, so this choice lasts only until you quit.")
                                          .arg(qt(storage_.preferences.native())));
                 });
}

void MainWindow::open_demo_window() {
    open_window({.demo = demo::DemoOptions()});
}

void MainWindow::ask_for_history() {
    auto* dialog = new QFileDialog(this, tr("Open history"), {}, tr("Histories (*.db);;All files (*)"));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::ExistingFile);
    connect(
        dialog, &QFileDialog::fileSelected, this,
        [this](const QString& file) {
            open_window({.history_file = file.toStdString(), .saved_servers = false});
        },
        Qt::QueuedConnection);
    dialog->open();
}

void MainWindow::open_window(const Startup& startup) {
    auto* window = new MainWindow(startup);
    window->setAttribute(Qt::WA_DeleteOnClose);
    window->restoreGeometry(saveGeometry());
    window->show();
    if (!demo_menu_ && view_state_.servers().empty() && events_->status_text().isEmpty())
        close();
}

bool MainWindow::focusNextPrevChild(bool next) {
    theme::move_focus(*centralWidget(), next);
    return true;
}

void MainWindow::closeEvent(QCloseEvent* /*event*/) {
    write_preferences();
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    const auto urls = event->mimeData()->urls();
    if (!urls.isEmpty() && std::ranges::all_of(urls, &QUrl::isLocalFile))
        event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
    std::vector<std::filesystem::path> paths;
    for (const auto& url : event->mimeData()->urls())
        paths.emplace_back(url.toLocalFile().toStdString());
    events_->open_files(paths);
}

} // namespace relaylens::window
