#include "app/demo/sandbox.h"
#include "models/monitor/secrets.h"
#include "models/mysql/known_servers.h"
#include "models/platform/io/files.h"
#include "models/platform/keyring/keyring.h"
#include "tests/support/certificates.h"
#include "tests/support/keyring.h"
#include "ui/connect/server_book.h"
#include "ui/theme/messages.h"
#include "ui/theme/text.h"

#include <QCheckBox>
#include <QClipboard>
#include <QDialog>
#include <QLineEdit>
#include <QTest>

namespace relaylens::connect {

using monitor::PasswordSource;
using monitor::ServerDefinition;
using theme::qt;
using namespace Qt::StringLiterals;

#define AWAIT(condition) QTRY_VERIFY2_WITH_TIMEOUT(condition, qPrintable(shown_text()), 60'000)

class ServerBookTest : public QObject {
    Q_OBJECT

    QDialog* dialog() const {
        const auto dialogs = window_->findChildren<QDialog*>();
        const auto shown = std::ranges::find_if(dialogs, &QDialog::isVisible);
        return shown == dialogs.end() ? nullptr : *shown;
    }
    void type(const char* field, const std::string& text) const {
        auto* input = dialog()->findChild<QLineEdit*>(qt(field));
        input->clear();
        QTest::keyClicks(input, qt(text));
    }
    void click(const char* name) const {
        auto* button = dialog()->findChild<QAbstractButton*>(qt(name));
        QVERIFY(button->isVisible());
        QTest::mouseClick(button, Qt::LeftButton, {}, {8, button->height() / 2});
    }
    void press_enter() const {
        QTest::keyClick(dialog()->findChild<QLineEdit*>(u"password"_s), Qt::Key_Return);
    }
    QString shown_text() const {
        QStringList lines = problems_;
        for (const auto* label : window_->findChildren<QLabel*>()) {
            if (label->isVisible())
                lines << label->text();
        }
        return lines.join(u'\n');
    }
    bool shows(std::string_view text) const { return shown_text().contains(qt(text)); }
    bool has_room_for_all() const {
        return std::ranges::all_of(dialog()->findChildren<QLabel*>(), [](const QLabel* label) {
            return !label->isVisible() || label->height() >= label->heightForWidth(label->width());
        });
    }
    void open_filled(const demo::Account& account) const {
        book_->add();
        type("address", server_->address());
        type("user", account.user);
        type("password", account.password);
    }
    static std::string user_of(const ServerDefinition& server) {
        return mysql::Connection(server.connection).query_value("SELECT SUBSTRING_INDEX(USER(), '@', 1)");
    }
    static void save(const std::vector<monitor::ServerChoices>& servers) {
        monitor::change_settings([&](monitor::Settings& settings) { settings.servers = servers; });
    }

    demo::Sandbox sandbox_;
    demo::Server* server_ = nullptr;
    std::optional<test::Home> home_;
    std::unique_ptr<QWidget> window_;
    ServerBook* book_ = nullptr;
    std::vector<ServerDefinition> added_;
    std::vector<ServerDefinition> replaced_;
    QStringList problems_;

private Q_SLOTS:
    void initTestCase() {
        theme::apply();
        server_ = &sandbox_.start();
    }

    void init() {
        home_.emplace().move_in();
        added_ = replaced_ = {};
        problems_.clear();
        window_ = std::make_unique<QWidget>();
        window_->show();
        book_ = new ServerBook(window_.get());
        QObject::connect(book_, &ServerBook::added, [this](const auto& server) { added_.push_back(server); });
        QObject::connect(book_, &ServerBook::replaced,
                         [this](const auto&, const auto& after) { replaced_.push_back(after); });
        QObject::connect(book_, &ServerBook::problem,
                         [this](const QString& message) { problems_ << message; });
    }

    void cleanup() { window_.reset(); }

    void without_a_keyring_the_password_stays_in_memory() {
        const auto account = server_->create_account("forgetful");
        open_filled(account);
        press_enter();
        AWAIT(added_.size() == 1 && !dialog() && shows("kept in memory"));
        QCOMPARE(user_of(added_[0]), account.user);
        QVERIFY(book_->is_saved(added_[0]));
        QVERIFY(!read_file(monitor::default_settings_file()).contains(account.password));
    }

    void the_test_button_prints_the_missing_grants() {
        const auto account = server_->create_account("partial", "REPLICATION CLIENT");
        open_filled({account.user, "wrong"});
        click("test");
        AWAIT(shows("refused the login"));
        type("password", account.password);
        QVERIFY(!shows("refused the login"));
        click("test");
        AWAIT(shows("May read the replica status") && shows("May not list the replicas") && shows("TLS 1.3"));
        AWAIT(has_room_for_all());
        click("copy_grants");
        server_->query(QGuiApplication::clipboard()->text().toStdString());
        click("test");
        AWAIT(shows("May list the replicas"));
        QVERIFY(!shows("May not") && !shows("GRANT"));
        QVERIFY(added_.empty() && !exists(monitor::default_settings_file()));
    }

    void a_mistake_keeps_the_dialog_open() {
        save({{.name = "east", .address = "127.0.0.1:1"}});
        book_->add();
        for (const auto& [address, message] : {std::pair{"<b>db</b>", "database name"},
                                               {"ann:s3cret@db", "its own field"},
                                               {"", "host is missing"},
                                               {"East", "already called east"}}) {
            type("address", address);
            click("submit");
            AWAIT(shows(message));
        }
        QVERIFY(added_.empty());
        QCOMPARE(monitor::load_settings().servers.size(), 1U);
    }

    void an_edit_keeps_the_password_but_not_for_another_address() {
        const auto account = server_->create_account("edited");
        open_filled(account);
        click("submit");
        AWAIT(added_.size() == 1);
        book_->edit(added_[0]);
        type("name", "west");
        click("submit");
        AWAIT(replaced_.size() == 1);
        QCOMPARE(user_of(replaced_[0]), account.user);
        QCOMPARE(monitor::load_settings().servers.size(), 1U);
        QCOMPARE(monitor::load_settings().servers[0].name, "west");

        book_->edit(replaced_[0]);
        type("address", "127.0.0.1:1");
        click("submit");
        AWAIT(shows("Enter the password again"));
    }

    void a_server_from_the_arguments_is_not_saved_by_an_edit() {
        book_->edit(server_->definition());
        type("name", "renamed");
        click("submit");
        AWAIT(replaced_.size() == 1);
        QCOMPARE(user_of(replaced_[0]), "monitor");
        QVERIFY(!exists(monitor::default_settings_file()));
    }

    void one_answer_at_the_start_serves_all_of_a_users_servers() {
        const auto account = server_->create_account("asked");
        save({{.address = server_->address(), .user = account.user, .password_source = PasswordSource::Ask},
              {.address = server_->socket(), .user = account.user, .password_source = PasswordSource::Ask}});
        book_->load();
        AWAIT(added_.size() == 2 && shows("Password for asked@" + server_->address()));
        type("password", account.password);
        click("for_all");
        press_enter();
        AWAIT(replaced_.size() == 2 && !dialog());
        QCOMPARE(user_of(replaced_[1]), account.user);
    }

    void a_saved_server_with_a_lost_option_file_can_be_mended() {
        save({{.address = server_->address(), .defaults_file = *home_ / "gone.cnf"}});
        book_->load();
        AWAIT(added_.size() == 1);
        QVERIFY_THROWS_EXCEPTION(Error, user_of(added_[0]));
        book_->edit(added_[0]);
        type("defaults_file", server_->monitor_option_file());
        click("submit");
        AWAIT(replaced_.size() == 1);
        QCOMPARE(user_of(replaced_[0]), "monitor");
    }

    void a_changed_certificate_is_accepted_by_a_click() {
        auto remote = server_->definition();
        remote.connection.host = test::remote_host;
        mysql::record_trust(remote.connection.route(), std::string(64, 'a'), false);
        const auto presented = test::Certificate(server_->data_folder() / "server-cert.pem").fingerprint();
        book_->test(remote);
        AWAIT(shows("is now " + mysql::parse_fingerprint(presented)));
        AWAIT(has_room_for_all());
        click("accept_certificate");
        AWAIT(shows("certificate pinned"));
        QCOMPARE(user_of(remote), "monitor");
    }

    /// Last, since a process keeps its connection to the session bus.
    void the_keyring_serves_the_next_run_until_the_server_is_forgotten() {
        if (!test::Keyring::is_installed())
            QSKIP("This needs gnome-keyring and dbus.");
        const test::Keyring keyring(*home_);
        qputenv("DBUS_SESSION_BUS_ADDRESS", keyring.bus_address().c_str());
        auto next_run = home_->relaylens({"status"});
        next_run.environment["DBUS_SESSION_BUS_ADDRESS"] = keyring.bus_address();

        open_filled(server_->accounts().monitor);
        click("submit");
        AWAIT(added_.size() == 1 && run_process(next_run).status == 0);
        QCOMPARE(problems_, QStringList());
        const auto saved = book_->settings().servers;
        book_->forget(added_[0]);
        AWAIT(book_->settings().servers.empty());
        save(saved);
        AWAIT(run_process(next_run).output.contains("No password is at hand"));

        const auto& login = added_[0].connection;
        keep_password_in_keyring(login.stored_password->key, server_->accounts().monitor.password, {});
        QCOMPARE(run_process(next_run).status, 0);
        keyring.lock();
        QVERIFY(run_process(next_run).output.contains("No password is at hand"));
    }
};

} // namespace relaylens::connect

QTEST_MAIN(relaylens::connect::ServerBookTest)
#include "server_book_test.moc"
