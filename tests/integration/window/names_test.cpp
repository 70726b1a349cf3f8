#include "app/demo/replication.h"
#include "models/base/sql_quoting.h"
#include "models/base/text.h"
#include "models/monitor/settings.h"
#include "models/platform/io/files.h"
#include "tests/integration/window/suites.h"
#include "tests/integration/window/text_audit.h"
#include "tests/support/home.h"
#include "tests/window/operator/operator.h"
#include "ui/readiness/readiness_view.h"
#include "ui/report/paged_report.h"
#include "ui/theme/text.h"
#include "ui/trace/trace_view.h"

#include <QApplication>
#include <QClipboard>
#include <QDialog>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QRegularExpression>
#include <QTableView>
#include <QTextDocumentFragment>
#include <QTreeView>
#include <QXmlStreamReader>
#include <fmt/format.h>

namespace relaylens::test {

using namespace Qt::StringLiterals;
using namespace std::chrono_literals;
using theme::qt;

/// A source and a replica on which everything that can be named has a hostile name.
class NamesTest : public QObject {
    Q_OBJECT

    using Words = std::vector<std::string>;

    /// Servers take no line end in the name of a channel.
    static std::string on_one_line(std::string name) {
        std::erase(name, '\n');
        return name;
    }

    void audit(const char* what) {
        // What a screen of 1280 by 720 leaves inside a window's frame.
        const QSize least = user_->window.minimumSizeHint();
        QVERIFY2(least.width() <= 1272 && least.height() <= 680, what);
        QVERIFY2(eventually([&] { return audit_.inspect(user_->window) > 0; }), what);
        QVERIFY2(audit_.faults.isEmpty(),
                 qPrintable(qt(printable(what + (": " + audit_.faults.join(u" ### "_s).toStdString())))));
    }

    tracing::TraceView& trace() const { return find<tracing::TraceView>(user_->window); }

    ProcessResult relaylens(Words arguments) const {
        auto launch = home_.relaylens(std::move(arguments));
        launch.environment["MYSQL_PWD"] = account_.password;
        return run_process(launch);
    }

    /// What the server's own client complains of.
    QString run_as_a_dba(const QString& sql) const {
        auto client = replica_->client("mysql", {"--force"});
        client.input = sql.toStdString();
        return qt(run_process(client).errors).split(u'\n').filter(u"ERROR"_s).join(u'\n');
    }

    static QStringList sql_in(const QJsonValue& value) {
        QStringList found;
        for (const auto& element : value.toArray())
            found += sql_in(element);
        const auto object = value.toObject();
        for (const auto& key : object.keys())
            found += key.contains(u"sql") && object[key].isString() ? QStringList(object[key].toString())
                                                                    : sql_in(object[key]);
        return found;
    }

    const std::string source_name_ = hostile_name('s'), replica_name_ = hostile_name('r');
    const std::string channel_ = on_one_line(hostile_name('c')), host_ = '-' + on_one_line(hostile_name('h'));
    const std::string table_ = sql_name(hostile_name('d')) + '.' + sql_name(hostile_name('t'));
    demo::Sandbox sandbox_;
    demo::Server* source_ = nullptr;
    demo::Server* replica_ = nullptr;
    demo::Account account_{hostile_name('u'), demo::random_password()};
    Home home_;
    std::optional<Operator> user_;
    TextAudit audit_;

private Q_SLOTS:
    void initTestCase() {
        home_.move_in();
        const auto servers = sandbox_.start_all({{}, {.options = {"--report-host=" + host_}}});
        std::tie(source_, replica_) = std::tie(servers[0], servers[1]);
        replicate(*replica_, *source_, {.name = channel_});
        // This channel is never started, so its host is never looked up.
        replica_->query(
            fmt::format("CHANGE REPLICATION SOURCE TO SOURCE_HOST = {0}, SOURCE_PORT = 1 FOR CHANNEL {0}",
                        sql_channel(host_)));
        source_->query(fmt::format(
            "CREATE USER {0} IDENTIFIED BY '{1}'; GRANT SELECT, PROCESS, REPLICATION CLIENT, REPLICATION "
            "SLAVE "
            "ON *.* TO {0}; CREATE DATABASE {2}; CREATE TABLE {3} (id INT PRIMARY KEY, {4} TEXT, {5} JSON); "
            "INSERT INTO {3} VALUES (1, {6}, JSON_OBJECT({6}, 1))",
            sql_name(account_.user), account_.password, sql_name(hostile_name('d')), table_,
            sql_name(hostile_name('k')), sql_name(hostile_name('j')), sql_string(hostile_name('v'))));
        wait_until_caught_up(*replica_, *source_, channel_);
        monitor::change_settings([&](monitor::Settings& settings) {
            settings.servers = {
                {.name = source_name_, .address = source_->address(), .user = account_.user},
                {.name = replica_name_, .address = replica_->address(), .user = account_.user}};
            settings.thresholds.warning = 1s;
        });
        user_.emplace(
            window::Startup{.servers = {{source_name_, source_->address(), source_->login(account_)},
                                        {replica_name_, replica_->address(), replica_->login(account_)}}});
        user_->select(replica_name_);
    }

    void cleanup() { audit_.faults.clear(); }

    void a_lock_is_diagnosed_and_traced() {
        mysql::Connection holder(replica_->login(account_));
        holder.query(fmt::format("BEGIN; SELECT * FROM {} FOR SHARE", table_));
        source_->query(fmt::format("UPDATE {0} SET {1} = JSON_OBJECT({2}, 2)", table_,
                                   sql_name(hostile_name('j')), sql_string(hostile_name('v'))));
        EVENTUALLY(user_->findings().contains(u"row lock on =d<b>"));
        audit("Overview");
        click_button(user_->finding("replica-lagging"), "Show why");
        find<QTableView>(trace(), "Changes");
        audit("Why is it behind?");
    }

    void an_errant_write_and_a_stopped_applier_are_traced() {
        const auto insert =
            fmt::format("INSERT INTO {} VALUES (2, {}, NULL)", table_, sql_string(hostile_name('v')));
        replica_->query("SET GLOBAL read_only = OFF; " + insert);
        source_->query(insert);
        for (const auto& [code, link] :
             {std::pair{"errant-transactions", "Show its rows"}, {"applier-error", "Show the row"}}) {
            click_button(user_->window, "Overview");
            click_button(user_->finding(code), link);
            find<QTableView>(trace(), "Changes");
            audit(link);
        }
    }

    void every_view_shows_them_as_text() {
        auto& window = user_->window;
        click_button(window, "Overview");
        user_->select(source_name_);
        click_menu(window, "Servers", "Events");
        auto& list = find<QTableView>(window, "transactionTable");
        EVENTUALLY(list.model()->rowCount() >= 7);
        for (const int row : {3, 5}) {
            click_row(list, list.model()->index(row, 0));
            EVENTUALLY(row_with(find<QTreeView>(window, "eventTree"), row == 3 ? "CREATE TABLE" : "UPDATE =d")
                           .isValid());
            audit("Events");
        }
        for (const char* view : {"Overview", "Activity", "GTIDs", "Readiness"}) {
            click_button(window, view);
            EVENTUALLY(std::ranges::any_of(window.findChildren<QTableView*>(), [](const QTableView* table) {
                return table->isVisible() && table->model() && table->model()->rowCount() > 0;
            }));
            audit(view);
        }
        auto& readiness = find<readiness::ReadinessView>(window);
        for (auto* section : readiness.findChildren<QPushButton*>()) {
            if (section->isVisible() && section->isCheckable()) {
                section->click();
                audit(qPrintable(section->text()));
            }
        }
    }

    void every_dialog_shows_them_as_text() {
        auto& window = user_->window;
        click_button(window, "Overview");
        const auto open = [&](const char* menu, const char* entry, const char16_t* awaited) {
            click_menu(window, menu, QString::fromUtf8(entry));
            auto& dialog = find<QDialog>(window);
            EVENTUALLY(text_in(dialog).contains(QStringView(awaited)));
            audit(entry);
            dialog.reject();
        };
        user_->select(replica_name_);
        open("Servers", "Test grants…", u"");
        open("Servers", "Edit…", u"");
        open("Servers", "Remove…", u"=r<b>");
        open("File", "Export report…", u"");
        user_->select(host_and_port(host_, 1));
        open("Servers", "Correct address…", u"=h<b>");
        open("Servers", "Connect", u"=h<b>"); // It is no address, so one is asked for.
    }

    void the_terminal_gets_no_control_character() {
        static const QRegularExpression control(u"[\\x00-\\x09\\x0b-\\x1f\\x7f]"_s);
        static const QRegularExpression line_of_a_name(u"\\n *-- ;"_s);
        const auto log = source_->binlog_files().back().string();
        for (const Words& command :
             std::vector<Words>{{"status"},
                                {"status", source_name_},
                                {"check"},
                                {"check", "--for=advice"},
                                {"check", "--for=cdc", "--cdc-user", sql_name(account_.user)},
                                {"check", "--for=failover"},
                                {"summary", log},
                                {"events", log, "--schema-from", source_name_}}) {
            const auto result = relaylens(command);
            const QString text = qt(result.output + result.errors);
            QVERIFY2(text.contains(u"<b>&lt;$(z)%1{}") && !text.contains(control), qPrintable(text));
            // Only a logged statement keeps its lines. Elsewhere, a name could pass for a line of repair SQL.
            QVERIFY2(command[0] == "events" || !text.contains(line_of_a_name), qPrintable(text));
        }
    }

    void prometheus_gets_well_formed_lines() {
        static const QRegularExpression line(
            u"^(# .*|\\w+(\\{(\\w+=\"([^\"\\\\]|\\\\[\\\\\"n])*\",?)+\\})? \\S+)$"_s);
        const QString metrics = qt(relaylens({"status", "--format=prometheus"}).output);
        QVERIFY2(metrics.contains(u"channel=\"=c<b>&lt;"), qPrintable(metrics));
        for (const QString& each : metrics.trimmed().split(u'\n'))
            QVERIFY2(each.contains(line), qPrintable(each));
    }

    void ssh_gets_no_such_name() {
        replace_file(home_ / "ssh", "#!/bin/sh\n: >\"$HOME/started\"\n");
        permissions(home_ / "ssh", std::filesystem::perms::owner_all);
        const auto starts_ssh = [&](const std::string& bastion) {
            auto launch = home_.relaylens({"status", source_->address(), "--ssh=" + bastion});
            launch.environment["PATH"] = home_.path().string();
            run_process(launch);
            return exists(home_ / "started");
        };
        for (const std::string& bastion :
             Words{host_, hostile_name('b'), "-v", "-v@127.0.0.1", "$(z)@127.0.0.1"})
            QVERIFY2(!starts_ssh(bastion), bastion.c_str());
        QVERIFY(starts_ssh("ann@127.0.0.1"));

        // Only what is dialled can be forwarded to.
        const auto status = QJsonDocument::fromJson(QByteArray::fromStdString(
            relaylens({"status", replica_name_, source_name_, "--discover=*", "--format=json"}).output));
        QCOMPARE(status[u"servers"].toArray().size(), 2);
        QCOMPARE(status[u"seen"][0][u"address"].toString(), qt(host_and_port(host_, 1)));
    }

    void reports_hold_them_as_text() {
        const auto report = [&](const char* name) {
            const auto result = relaylens({"report", "--from=5m", "--output", name});
            return qt(result.status == 0 ? read_file(home_ / name) : result.errors);
        };
        QString html;
        EVENTUALLY((html = report("lag.html")).contains(u"stopped on a duplicate"));
        QVERIFY(!html.contains(u"<b>&lt;") && !html.contains(u'\x1b'));
        QVERIFY(QTextDocumentFragment::fromHtml(html).toPlainText().contains(qt(printable(replica_name_))));
        static const QRegularExpression figure(u"<svg .*?</svg>"_s,
                                               QRegularExpression::DotMatchesEverythingOption);
        QVERIFY(html.contains(figure));
        for (const auto& match : figure.globalMatch(html)) {
            QXmlStreamReader svg(match.captured());
            while (!svg.atEnd())
                svg.readNext();
            QVERIFY2(!svg.hasError(), qPrintable(svg.errorString()));
        }
        QVERIFY(report::PagedReport(html).pdf().startsWith("%PDF"));

        static const QRegularExpression formula(u"(^|[,;\\n])[\" ]*[=+@-]\\D"_s);
        const QString csv = report("lag.csv");
        QVERIFY2(csv.contains(u"'=r<b>&lt;") && !csv.contains(formula) && !csv.contains(u'\x1b'),
                 qPrintable(csv));
    }

    void the_sql_that_is_offered_runs() {
        click_button(user_->window, "Overview");
        click_button(user_->finding("applier-error"), "Show the row");
        EVENTUALLY(text_in(trace()).contains(u"has characters that the mysql client would not pass on"));
        replica_->query(fmt::format("SET sql_log_bin = 0; DELETE FROM {} WHERE id = 2", table_));
        click_button(trace(), "Copy SQL");
        QCOMPARE(run_as_a_dba(QApplication::clipboard()->text()), QString());
        wait_until_caught_up(*replica_, *source_, channel_);

        const auto advice = QJsonDocument::fromJson(
            QByteArray::fromStdString(relaylens({"check", "--for=advice", "--format=json"}).output));
        const QStringList repairs = sql_in(advice.object()).filter(u"=c<b>"_s);
        QVERIFY2(!repairs.isEmpty(), advice.toJson());
        QCOMPARE(run_as_a_dba(repairs.join(u'\n')), QString());
    }

    void cleanupTestCase() { user_.reset(); }
};

std::unique_ptr<QObject> names_suite() {
    return std::make_unique<NamesTest>();
}

} // namespace relaylens::test

#include "names_test.moc"
