#include "ui/connect/server_book.h"

#include "models/base/error.h"
#include "models/items/job_runner.h"
#include "models/monitor/secrets.h"
#include "models/platform/keyring/keyring.h"
#include "ui/connect/password_dialog.h"
#include "ui/connect/server_dialog.h"
#include "ui/theme/text.h"

#include <QCheckBox>
#include <QPointer>
#include <fmt/format.h>

namespace relaylens::connect {
namespace {

using monitor::PasswordSource;
using monitor::ServerChoices;
using monitor::ServerDefinition;
using monitor::Settings;

/// A saved server whose option file is gone must still show, to be mended or removed. Connecting to it
/// fails with the reason.
ServerDefinition define_or_explain(const ServerChoices& choices) {
    try {
        return monitor::define_server(choices);
    } catch (const Error& mistake) {
        const auto fail = [](const std::string& reason,
                             const std::stop_token&) -> std::optional<std::string> { throw Error(reason); };
        return {choices.name, choices.address, {.stored_password = {{mistake.what(), fail}}}};
    }
}

bool is_password_saved(const Settings& settings, const std::string& key) {
    return std::ranges::any_of(settings.servers, [&](const ServerChoices& choices) {
        return choices.password_source == PasswordSource::Keyring &&
               define_or_explain(choices).connection.stored_password->key == key;
    });
}

/// Puts `after` in the place of the server named `before`. Either may be absent.
void replace_saved(Settings& settings, const std::optional<std::string>& before, const ServerChoices* after) {
    auto& servers = settings.servers;
    const auto* old = before ? find_saved(settings, *before) : nullptr;
    if (const auto* namesake = after ? find_saved(settings, after->display_name()) : nullptr;
        namesake && namesake != old)
        throw Error(fmt::format("A saved server is already called {}. Give this one another name.",
                                namesake->display_name()));
    const auto place = old ? servers.erase(servers.begin() + (old - servers.data())) : servers.end();
    if (after)
        servers.insert(place, *after);
}

struct Stored {
    Settings settings;
    std::optional<std::string> unused_key; ///< Of a password in the keyring that no saved server needs now.
};

Stored store(const std::filesystem::path& file, const std::optional<std::string>& before,
             const ServerChoices* after) {
    std::optional<ServerChoices> old;
    Stored stored{monitor::change_settings(
        [&](Settings& settings) {
            if (const auto* found = before ? find_saved(settings, *before) : nullptr)
                old = *found;
            replace_saved(settings, before, after);
        },
        file)};
    if (old && old->password_source == PasswordSource::Keyring) {
        if (auto key = define_or_explain(*old).connection.stored_password->key;
            !is_password_saved(stored.settings, key))
            stored.unused_key = std::move(key);
    }
    return stored;
}

std::vector<ServerDefinition> lacking_passwords(const std::vector<ServerDefinition>& servers,
                                                const std::stop_token& stop) {
    std::vector<ServerDefinition> lacking;
    for (const auto& server : servers) {
        const auto& stored = server.connection.stored_password;
        const bool defined = !server.connection.user.empty();
        if (defined && stored && !stored->look_up(stored->key, stop))
            lacking.push_back(server);
    }
    return lacking;
}

} // namespace

struct ServerBook::State {
    ServerBook& book;
    QWidget* window;
    std::filesystem::path file;
    Settings settings;
    /// Apart from the files, since the keyring may wait for the user.
    items::JobRunner keyring;
    items::JobRunner files;

    /// Signals the problem, if there is one.
    bool succeeded(const auto& result) {
        if (!result)
            Q_EMIT book.problem(result.error());
        return result.has_value();
    }

    void adopt(const Stored& stored) {
        if (stored.unused_key)
            keyring.start(std::bind_front(remove_password_from_keyring, *stored.unused_key),
                          [this](const items::Result<void>& removed) { succeeded(removed); });
        settings = stored.settings;
        Q_EMIT book.settings_changed(settings);
    }

    /// `change` takes the file's path, and returns what it has stored.
    void change_file(std::function<Stored(const std::filesystem::path&)> change) {
        files.start(
            [change = std::move(change), path = file](const std::stop_token&) { return change(path); },
            [this](const items::Result<Stored>& stored) {
                if (succeeded(stored))
                    adopt(*stored);
            });
    }

    void put_in_keyring(const std::string& key, const std::string& password) {
        keyring.start(std::bind_front(keep_password_in_keyring, key, password),
                      [this](const items::Result<void>& kept) {
                          if (!kept)
                              Q_EMIT book.problem(
                                  tr("%1 The password is kept in memory, and asked for at the next start.")
                                      .arg(kept.error()));
                      });
    }

    /// `dialog`, if it is still there, is closed before the signals, or shows what is wrong.
    void submit(const std::optional<ServerDefinition>& before, const ServerForm& form,
                const QPointer<ServerDialog>& dialog = {}) {
        const auto saved_as =
            before && book.is_saved(*before) ? std::optional(before->display_name()) : std::nullopt;
        files.start(
            [form, saved_as, path = file](const std::stop_token& stop) {
                const auto completed = complete(form, stop);
                std::optional<Stored> stored;
                if (form.saved || saved_as)
                    stored = store(path, saved_as, form.saved ? &completed.choices : nullptr);
                return std::pair(completed, stored);
            },
            [this, before, dialog, saved = form.saved](const auto& result) {
                if (!result && dialog)
                    return dialog->show_failure(result.error());
                if (!succeeded(result))
                    return;
                const auto& [completed, stored] = *result;
                if (dialog)
                    dialog->accept();
                if (stored)
                    adopt(*stored);
                if (completed.password) {
                    const auto& key = completed.server.connection.stored_password->key;
                    monitor::keep_password_in_memory(key, *completed.password);
                    if (saved && completed.choices.password_source == PasswordSource::Keyring)
                        put_in_keyring(key, *completed.password);
                }
                if (before)
                    Q_EMIT book.replaced(*before, completed.server);
                else
                    Q_EMIT book.added(completed.server);
            });
    }

    ServerDialog* open_editor(const ServerDefinition& server) {
        return open_dialog(tr("Edit server"), form_for(server, settings), server);
    }

    ServerDialog* open_dialog(const QString& title, const ServerForm& filled,
                              const std::optional<ServerDefinition>& before = {}) {
        auto* dialog = new ServerDialog(title, filled, window);
        QObject::connect(dialog, &ServerDialog::submitted, &book,
                         [=, this](const ServerForm& form) { submit(before, form, dialog); });
        dialog->open();
        return dialog;
    }

    void use_password(const ServerDefinition& server, const std::string& password, bool in_keyring) {
        if (in_keyring && !password.empty()) {
            auto form = form_for(server, settings);
            form.password = password;
            form.choices.password_source = PasswordSource::Keyring;
            return submit(server, form);
        }
        auto after = server;
        // A discovered server shares the key of the one that named it, whose password must stay.
        if (after.connection.stored_password && book.is_saved(server)) {
            monitor::keep_password_in_memory(after.connection.stored_password->key, password);
        } else {
            after.connection.stored_password.reset();
            after.connection.password = password;
        }
        Q_EMIT book.replaced(server, after);
    }

    /// Asks for the first server's password, and goes on to the next until the user cancels.
    void ask_passwords(const std::vector<ServerDefinition>& servers) {
        if (servers.empty())
            return;
        const auto& first = servers.front().connection;
        auto* dialog = new PasswordDialog(first.user + '@' + first.route(), window);
        dialog->setAttribute(Qt::WA_DeleteOnClose);
        const auto* saved = find_saved(settings, servers.front().display_name());
        const auto* in_keyring = saved ? dialog->add_choice("keyring", tr("&Keep it in the system keyring"),
                                                            saved->password_source == PasswordSource::Keyring)
                                       : nullptr;
        const auto same_user = [user = first.user](const auto& server) {
            return server.connection.user == user;
        };
        const auto others = std::ranges::count_if(servers, same_user) - 1;
        const auto* for_all =
            others > 0 ? dialog->add_choice(
                             "for_all", tr("&Use it for all %1 servers of this user").arg(others + 1), false)
                       : nullptr;
        QObject::connect(dialog, &QDialog::accepted, &book, [=, this] {
            std::vector<ServerDefinition> left;
            for (const auto& server : servers) {
                if (&server == &servers.front() || (for_all && for_all->isChecked() && same_user(server)))
                    use_password(server, dialog->password(), in_keyring && in_keyring->isChecked());
                else
                    left.push_back(server);
            }
            ask_passwords(left);
        });
        dialog->open();
    }

    void ask_for_missing_passwords(const std::vector<ServerDefinition>& servers) {
        keyring.start(std::bind_front(lacking_passwords, servers),
                      [this](const items::Result<std::vector<ServerDefinition>>& lacking) {
                          if (succeeded(lacking))
                              ask_passwords(*lacking);
                      });
    }
};

ServerBook::ServerBook(QWidget* window, std::filesystem::path settings_file)
    : QObject(window), state_(std::make_unique<State>(*this, window, std::move(settings_file))) {}

ServerBook::~ServerBook() = default;

void ServerBook::load(bool with_servers) {
    state_->files.start(
        [with_servers, file = state_->file](const std::stop_token&) {
            const auto loaded = monitor::load_settings(file);
            std::vector<ServerDefinition> servers;
            if (with_servers)
                std::ranges::transform(loaded.servers, std::back_inserter(servers), define_or_explain);
            return std::pair(loaded, servers);
        },
        [this](const auto& result) {
            if (!state_->succeeded(result))
                return;
            const auto& [loaded, servers] = *result;
            state_->adopt({loaded});
            for (const auto& server : servers)
                Q_EMIT added(server);
            state_->ask_for_missing_passwords(servers);
        });
}

const Settings& ServerBook::settings() const {
    return state_->settings;
}

bool ServerBook::is_saved(const ServerDefinition& server) const {
    return find_saved(settings(), server.display_name()) != nullptr;
}

void ServerBook::add() {
    state_->open_dialog(tr("Add server"), {});
}

void ServerBook::add_recorded(const std::string& name, const std::string& address,
                              const std::optional<ServerDefinition>& like) {
    ServerForm form{.recorded = true};
    if (like)
        form.choices = form_for(*like, settings()).choices;
    if (form.choices.password_source == PasswordSource::OptionFiles)
        form.choices.password_source = PasswordSource::Keyring;
    form.choices.socket.clear();
    form.choices.address = address;
    form.choices.name = name == address ? "" : name;
    state_->open_dialog(tr("Log in to %1").arg(theme::qt(name)), form);
}

void ServerBook::edit(const ServerDefinition& server) {
    state_->open_editor(server);
}

void ServerBook::test(const ServerDefinition& server) {
    state_->open_editor(server)->test();
}

void ServerBook::ask_password(const ServerDefinition& server) {
    state_->ask_passwords({server});
}

void ServerBook::forget(const ServerDefinition& server) {
    if (is_saved(server))
        state_->change_file([name = server.display_name()](const std::filesystem::path& file) {
            return store(file, name, nullptr);
        });
}

void ServerBook::change_settings(std::function<void(Settings&)> change) {
    state_->change_file([change = std::move(change)](const std::filesystem::path& file) {
        return Stored{monitor::change_settings(change, file)};
    });
}

std::string ask_password_and_wait(const std::string& account) {
    PasswordDialog dialog(account, nullptr);
    if (dialog.exec() != QDialog::Accepted)
        throw Cancelled();
    return dialog.password();
}

} // namespace relaylens::connect
