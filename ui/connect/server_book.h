#pragma once

#include "models/monitor/settings.h"

#include <QObject>

#include <memory>

class QWidget;

namespace relaylens::connect {

/// The saved servers and settings, with the dialogs that change them. No call blocks: files and the
/// keyring are used on another thread, and signals tell the outcome.
class ServerBook : public QObject {
    Q_OBJECT

public:
    /// Dialogs open over `window`, which also owns the book.
    explicit ServerBook(QWidget* window,
                        std::filesystem::path settings_file = monitor::default_settings_file());
    ~ServerBook() override;

    /// Signals `settings_changed`, and `added` for each saved server if `with_servers`.
    void load(bool with_servers = true);
    const monitor::Settings& settings() const;
    bool is_saved(const monitor::ServerDefinition& server) const;

    /// Opens the dialog for a new server.
    void add();
    /// The same, for the server that a history knows by this name and address. It starts with the user,
    /// bastion and TLS options of `like`, and never with its password.
    void add_recorded(const std::string& name, const std::string& address,
                      const std::optional<monitor::ServerDefinition>& like);
    /// Opens the dialog on a server, saved or not.
    void edit(const monitor::ServerDefinition& server);
    /// Opens the dialog and tests at once: the way to review and accept a changed certificate.
    void test(const monitor::ServerDefinition& server);
    /// Asks for a password after a refused login.
    void ask_password(const monitor::ServerDefinition& server);
    /// Removes a saved server and its password. Does nothing for one that is not saved.
    void forget(const monitor::ServerDefinition& server);
    /// For patterns, corrected addresses and muted findings. `change` runs on the other thread.
    void change_settings(std::function<void(monitor::Settings&)> change);

Q_SIGNALS:
    void added(const relaylens::monitor::ServerDefinition& server);
    /// `before` is what was passed to `edit` or `ask_password`.
    void replaced(const relaylens::monitor::ServerDefinition& before,
                  const relaylens::monitor::ServerDefinition& after);
    void settings_changed(const relaylens::monitor::Settings& settings);
    /// Plain text, to be shown in place.
    void problem(const QString& message);

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// For --password at start-up: waits for the answer in a dialog. Throws Cancelled.
std::string ask_password_and_wait(const std::string& account);

} // namespace relaylens::connect
