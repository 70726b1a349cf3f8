#include "app/demo/replication.h"
#include "models/base/diagnostic_log.h"
#include "models/history/reader.h"
#include "models/platform/io/files.h"
#include "models/platform/io/sockets.h"
#include "tests/integration/window/suites.h"
#include "tests/support/home.h"
#include "tests/window/operator/operator.h"
#include "ui/charts/lag_chart.h"
#include "ui/overview/details_panel.h"
#include "ui/theme/text.h"

#include <QClipboard>
#include <QDialog>
#include <QFileDialog>
#include <QHeaderView>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QScrollBar>
#include <QSplitter>
#include <QTableView>
#include <QTreeView>

#include <csignal>

namespace relaylens::test {

using namespace Qt::StringLiterals;
using namespace std::chrono_literals;
using theme::qt;

/// The window on the user's own servers: a source, a replica that reports its address, and a replica without
/// a binlog that does not.
class ServersTest : public QObject {
    Q_OBJECT

    static void fill_in(Operator& user, std::initializer_list<std::pair<const char*, std::string>> fields) {
        auto& dialog = find<QDialog>(user.window);
        QLineEdit* field = nullptr;
        for (const auto& [name, text] : fields)
            type_into(*(field = &find<QLineEdit>(dialog, name)), qt(text));
        QTest::keyClick(field, Qt::Key_Return);
    }

    static bool has_dialog(const Operator& user) { return look_for<QDialog>(user.window) != nullptr; }

    static std::string seen_name(const Operator& user, std::uint32_t server_id) {
        const auto& servers = user.window.view_state().servers();
        const auto found = std::ranges::find(servers, server_id, &state::Server::server_id);
        return found != servers.end() && (*found)->contact == replication::Contact::Seen ? (*found)->name
                                                                                         : "";
    }

    static bool has_replicas(const std::filesystem::path& file) {
        try {
            return !history::Reader(file).replicas().empty();
        } catch (const Error&) {
            return false; // It is yet to be made.
        }
    }

    Launch program(std::vector<std::string> arguments) const {
        auto launch = home_->relaylens(std::move(arguments));
        launch.program += "-gui";
        return launch;
    }

    demo::Sandbox sandbox_;
    demo::Server* source_ = nullptr;
    demo::Server* replica_ = nullptr;
    demo::Server* unlogged_ = nullptr;
    std::optional<Home> home_;

private Q_SLOTS:
    void initTestCase() {
        const auto servers = sandbox_.start_all({{.name = "source"},
                                                 {.name = "replica", .options = {"--report-host=127.0.0.1"}},
                                                 {.name = "unlogged", .log_bin = false}});
        std::tie(source_, replica_, unlogged_) = std::tie(servers[0], servers[1], servers[2]);
        replicate(*replica_, *source_);
        replicate(*unlogged_, *source_);
        source_->query("CREATE DATABASE d; CREATE TABLE d.t (id SERIAL PRIMARY KEY)");
    }

    void init() { home_.emplace().move_in(); }

    void a_server_is_added_saved_and_removed() {
        {
            Operator user;
            click_button(find<theme::EmptyState>(user.window), "Add server");
            const auto login = source_->monitor_login();
            fill_in(user, {{"address", source_->address()},
                           {"user", login.user},
                           {"password", "wrong"},
                           {"name", "main"}});
            EVENTUALLY(user.state_of("main") == u"login refused");
            user.select("main");
            QVERIFY2(user.details().contains(u"password"), qPrintable(user.details()));
        }
        Operator user;
        click_button(user.window, "Enter password…");
        fill_in(user, {{"password", source_->monitor_login().password}});
        EVENTUALLY(user.state_of("main") == u"source");
        user.select("main");
        click_menu(user.window, "Servers", "Remove…");
        click_button(find<QDialog>(user.window), "Remove");
        EVENTUALLY(text_in(user.window).contains(u"Watch MySQL replication"));
        EVENTUALLY(monitor::load_settings().servers.empty());
    }

    void diagnostics_are_followed_filtered_copied_and_saved() {
        Operator user({.servers = {source_->definition()}});
        click_menu(user.window, "Help", "Diagnostics");
        auto& dialog = find<QDialog>(user.window);
        auto& log = find<QPlainTextEdit>(dialog);
        QVERIFY(dialog.width() <= 1280 && dialog.height() <= 720);
        EVENTUALLY(log.toPlainText().contains(qt(source_->address())));
        for (int line = 0; line < 100; ++line)
            diagnostic("<b>marker</b> {}", line);
        EVENTUALLY(log.toPlainText().contains(u"<b>marker</b> 99"));
        QScrollBar& bar = *log.verticalScrollBar();
        QVERIFY(bar.value() > 0 && bar.value() == bar.maximum());

        QTest::keyClick(&log, Qt::Key_Home, Qt::ControlModifier);
        diagnostic("a later marker");
        EVENTUALLY(text_in(dialog).contains(u"Paused"));
        QVERIFY(bar.value() == 0 && !log.toPlainText().contains(u"a later marker"));

        type_into(find<QLineEdit>(dialog, "Filter"), u"LATER MARKER"_s);
        EVENTUALLY(log.toPlainText().endsWith(u"a later marker") && log.blockCount() == 1);
        click_button(dialog, "Copy");
        QCOMPARE(QGuiApplication::clipboard()->text(), log.toPlainText());

        const auto save = [&](const std::filesystem::path& file) {
            click_button(dialog, "Save…");
            auto& chooser = find<QFileDialog>(dialog);
            find<QLineEdit>(chooser, "fileNameEdit").setText(qt(file.native()));
            click_button(chooser, "Save");
        };
        save(*home_ / "saved.log");
        EVENTUALLY(text_in(dialog).contains(u"Wrote "));
        const std::string saved = read_file(*home_ / "saved.log");
        QVERIFY(saved.contains("<b>marker</b> 0\n") && saved.contains(source_->address()));
        QVERIFY(!saved.contains(source_->monitor_login().password));
        save(*home_ / "none/saved.log");
        EVENTUALLY(text_in(dialog).contains(u"No such file"));
    }

    void one_address_leads_to_the_rest() {
        Operator user({.servers = {replica_->definition()}});
        EVENTUALLY(user.state_of(source_->address()) == u"not connected");
        click_button(user.window, "Connect all");
        EVENTUALLY(user.state_of(source_->address()) == u"source");

        EVENTUALLY(!seen_name(user, 3).empty());
        user.select(seen_name(user, 3));
        click_button(user.window, "Correct address…");
        fill_in(user, {{"Address", "127.0.0.1:port"}});
        QVERIFY(text_in(find<QDialog>(user.window)).contains(u"✕"));
        fill_in(user, {{"Address", ' ' + unlogged_->address() + ' '}});
        EVENTUALLY(user.state_of(unlogged_->address()) == u"in sync");
        EVENTUALLY(user.window.view_state().servers().size() == 3);
    }

    void what_a_saved_server_led_to_returns_at_the_next_start() {
        monitor::change_settings([&](monitor::Settings& settings) {
            settings.servers.push_back(
                {.address = source_->address(), .defaults_file = source_->monitor_option_file()});
        });
        {
            Operator user;
            EVENTUALLY(user.state_of(replica_->address()) == u"not connected");
            user.select(replica_->address());
            click_button(user.window, "Connect");
            EVENTUALLY(monitor::load_settings().discovery.allowed.size() == 1);
        }
        Operator user;
        EVENTUALLY(user.state_of(replica_->address()) == u"in sync");
        user.select(replica_->address());
        click_menu(user.window, "Servers", "Remove…");
        click_button(find<QDialog>(user.window), "Remove");
        EVENTUALLY(monitor::load_settings().discovery.allowed.empty());
    }

    void an_allowed_pattern_connects_by_itself() {
        Operator user({.servers = {source_->definition()}});
        EVENTUALLY(user.state_of(replica_->address()) == u"not connected");
        click_menu(user.window, "Servers", "Connect automatically…");
        fill_in(user, {{"Addresses", replica_->address()}});
        EVENTUALLY(user.state_of(replica_->address()) == u"in sync");
    }

    void each_fault_is_explained_while_the_rest_runs() {
        const ReservedPort closed_port;
        auto refused = source_->definition();
        refused.name = "refused";
        refused.connection.port = closed_port.number();
        auto mistyped = source_->definition();
        mistyped.name = "mistyped";
        mistyped.connection.password = "wrong";
        auto limited = replica_->definition();
        limited.connection = replica_->login(replica_->create_account("limited"));
        replace_file(*home_ / "notes.txt", "Nothing but text in here.");

        Operator user(
            {.servers = {source_->definition(), refused, mistyped, limited, unlogged_->definition()},
             .binlogs = {*home_ / "notes.txt"}});
        EVENTUALLY(text_in(user.window).contains(u"notes.txt is no"));
        click_button(user.window, "Overview");
        EVENTUALLY(user.state_of("unlogged") == u"in sync");
        for (const auto& [name, words] :
             {std::pair{"refused", u"refuse"}, {"mistyped", u"password"}, {"unlogged", u"log_bin | OFF"}}) {
            user.select(name);
            EVENTUALLY(user.details().contains(QStringView(words)));
        }
        auto& finding = user.finding("missing-grant");
        click_button(finding, "Repair SQL");
        QVERIFY(text_in(finding).contains(u"GRANT REPLICATION CLIENT"));

        user.select("mistyped");
        click_button(user.window, "Enter password…");
        fill_in(user, {{"password", source_->monitor_login().password}});
        EVENTUALLY(user.details().contains(u"Also added as | mistyped"));
    }

    void history_thresholds_and_mutes_outlast_a_restart() {
        const window::Startup startup{.servers = {source_->definition(), replica_->definition()}};
        {
            Operator user(startup);
            EVENTUALLY(user.state_of("replica") == u"in sync");
            click_menu(user.window, "View", "UTC");
            click_menu(user.window, "Servers", "Lag thresholds…");
            fill_in(user, {{"Warning from", "2 min"}});
            QVERIFY(has_dialog(user));
            fill_in(user, {{"Warning from", "1.5 s"}});
            QVERIFY(!has_dialog(user));

            const auto lock = replica_->connect();
            lock->query("LOCK TABLES d.t READ");
            source_->query("INSERT INTO d.t VALUES ()");
            click_button(user.finding("replica-lagging"), "Mute");
            EVENTUALLY(user.findings().contains(u"1 muted"));
            EVENTUALLY(user.highest_charted("replica") > 1500ms);
            QCOMPARE_LT(user.highest_charted("replica"), replication::LagThresholds().warning);
        }
        const WallTime closed = wall_now();
        wait_until_caught_up(*replica_, *source_);
        QTest::qWait(4s); // The gap itself.

        Operator user(startup);
        QCOMPARE(user.window.view_state().zone(), Zone::Utc);
        EVENTUALLY(!user.charted("replica").empty() && user.charted("replica").back().time > closed);
        QCOMPARE_GT(user.highest_charted("replica"), 1500ms);
        const auto points = user.charted("replica");
        QVERIFY(
            std::ranges::find_if(points, [&](const auto& point) { return point.time > closed; })->after_gap);
        QVERIFY(!find<charts::LagChart>(user.window).plot().gaps.empty());
        EVENTUALLY(user.window.view_state().snapshot().thresholds.warning == 1500ms);
        QCOMPARE(monitor::load_settings().muted.size(), 1U);
    }

    void a_dragged_splitter_and_column_and_the_table_outlast_a_restart() {
        const window::Startup startup{.servers = {source_->definition()}};
        const auto first_pane = [](Operator& user) { return find<QSplitter>(user.window).sizes().front(); };
        int dragged_to = 0;
        {
            Operator user(startup);
            const int at_first = first_pane(user);
            QWidget* handle = find<QSplitter>(user.window).handle(1);
            const QPoint grip = handle->rect().center();
            QTest::mousePress(handle, Qt::LeftButton, {}, grip);
            QTest::mouseMove(handle, grip - QPoint(60, 60));
            QTest::mouseRelease(handle, Qt::LeftButton, {}, grip);
            dragged_to = first_pane(user);
            QCOMPARE_LT(dragged_to, at_first);
            click_button(user.window, "Table");
            const auto& table = find<QTableView>(user.window, "Servers");
            QWidget* header = table.horizontalHeader()->viewport();
            QTest::mousePress(header, Qt::LeftButton, {}, {table.columnWidth(0) - 1, 8});
            QTest::mouseMove(header, {249, 8});
            QTest::mouseRelease(header, Qt::LeftButton, {}, {249, 8});
            user.window.close();
        }
        Operator user(startup);
        EVENTUALLY(first_pane(user) == dragged_to);
        EVENTUALLY(find<QTableView>(user.window, "Servers").columnWidth(0) == 250);
    }

    void the_program_records_its_arguments_servers_and_ends_on_a_signal() {
        const auto file = *home_ / "own.db";
        const ChildProcess gui(program({"--defaults-file", source_->monitor_option_file(), source_->address(),
                                        replica_->url(), "--history", file}));
        EVENTUALLY(has_replicas(file));
        gui.send_signal(SIGTERM);
        QCOMPARE(gui.wait(), 0);
        QVERIFY(!std::filesystem::exists(history::default_file()));

        const Operator reader({.history_file = file});
        EVENTUALLY(reader.state_of(replica_->address()) == u"in sync");
        QVERIFY(text_in(reader.window).contains(u"The past: "));
        QVERIFY(reader.window.view_state().live().servers.empty());
        EVENTUALLY(!reader.charted(replica_->address()).empty());
    }

    void a_window_that_follows_a_recorder_gets_to_the_failing_row() {
        const auto file = *home_ / "service.db";
        const ChildProcess recorder(
            home_->relaylens({"record", "--history", file, "--interval=200ms", "--defaults-file",
                              source_->monitor_option_file(), source_->address(), replica_->address()}));
        wait_until_caught_up(*replica_, *source_);
        replica_->query("SET sql_log_bin = 0; INSERT INTO d.t VALUES (903)");
        source_->query(
            "BEGIN; INSERT INTO d.t VALUES (901); INSERT INTO d.t VALUES (902), (903), (904); COMMIT");
        const auto login = source_->monitor_login();
        const auto open_the_row = [](Operator& user) {
            EVENTUALLY(text_in(user.window).contains(u"already has a row in d.t with id = 903"));
            click_button(user.window, "Open in Events");
            const auto& tree = find<QTreeView>(user.window, "eventTree");
            EVENTUALLY(tree.currentIndex().data().toString() == u"id = 903");
        };
        {
            Operator user({.history_file = file});
            EVENTUALLY(!user.window.view_state().live().findings.empty());
            click_button(user.finding("applier-error"), "Show the row");
            QCOMPARE(find<QLineEdit>(user.window, "address").text(), qt(source_->address()));
            fill_in(user, {{"address", unlogged_->address()},
                           {"user", login.user},
                           {"password", unlogged_->monitor_login().password}});
            EVENTUALLY(text_in(user.window).contains(u"is another server than the recorder's"));
            click_button(user.window, "Overview");
            click_button(user.finding("applier-error"), "Show the row");
            click_button(find<QDialog>(user.window), "Cancel");
            click_button(user.window, "Ask again");
            fill_in(user, {{"user", login.user}, {"password", login.password}});
            EVENTUALLY(text_in(user.window).contains(u"It has 4 rows inserted into d.t"));
            QCOMPARE(find<QLineEdit>(user.window, "address").text(), qt(replica_->address()));
            QVERIFY(!text_in(user.window).contains(u"START "));
            QVERIFY(!text_in(user.window).contains(u"not received"));
            fill_in(user, {{"password", replica_->monitor_login().password}});
            open_the_row(user);
            EVENTUALLY(user.window.view_state().live().interval == 200ms); // Measured from poll to poll.
        }
        monitor::change_settings([&](monitor::Settings& settings) {
            settings.servers = {{.name = "mine",
                                 .address = source_->socket(),
                                 .defaults_file = source_->monitor_option_file()}};
        });
        {
            // Only the history names the replica, so Return alone must not send it the saved password.
            Operator user({.history_file = file, .saved_servers = false});
            EVENTUALLY(!user.window.view_state().live().findings.empty());
            click_button(user.finding("applier-error"), "Show the row");
            fill_in(user, {{"user", login.user}});
            EVENTUALLY(text_in(find<QDialog>(user.window)).contains(u"This address comes from the history"));
        }
        monitor::change_settings([&](monitor::Settings& settings) {
            settings.discovery.allowed.emplace_back(replica_->address());
        });
        Operator user({.history_file = file, .saved_servers = false});
        EVENTUALLY(!user.window.view_state().live().findings.empty());
        click_button(user.finding("applier-error"), "Show the row");
        open_the_row(user);
    }

    void the_program_refuses_wrong_usage() {
        for (const auto& arguments : std::vector<std::vector<std::string>>{
                 {"--demo", source_->address()}, {"--unknown"}, {"ann:secret@" + source_->address()}}) {
            const auto result = run_process(program(arguments));
            QCOMPARE(result.status, 2);
            QVERIFY(result.errors.contains("relaylens-gui: ") && !result.errors.contains("secret"));
        }
    }
};

std::unique_ptr<QObject> servers_suite() {
    return std::make_unique<ServersTest>();
}

} // namespace relaylens::test

#include "servers_test.moc"
