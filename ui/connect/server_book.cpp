#include "ui/connect/server_book.h"

#include "models/base/error.h"
#include "models/monitor/secrets.h"
#include "ui/connect/password_dialog.h"
#include "ui/connect/server_dialog.h"
#include "ui/connect/task_queue.h"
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

} // namespace

struct ServerBook::State {
    ServerBook& book;
    QWidget* window;
    std::filesystem::path file;
    Settings settings;
    /// Apart from the files, since the keyring may wait for the user.
    TaskQueue keyring;
    TaskQueue files;

    TaskQueue::OnFailure report() {
        return [this](const QString& message) { Q_EMIT book.problem(message); };
    }

    void adopt(const Settings& latest) {
        settings = latest;
        Q_EMIT book.settings_changed(settings);
    }

    /// Off the GUI thread. Saves, and takes from the keyring a password that no saved server needs now.
    Settings store(const std::optional<std::string>& before, const ServerChoices* after) {
        std::optional<ServerChoices> old;
        auto latest = monitor::change_settings(
            [&](Settings& stored) {
                if (const auto* found = before ? find_saved(stored, *before) : nullptr)
                    old = *found;
                replace_saved(stored, before, after);
            },
            file);
        if (!old || old->password_source != PasswordSource::Keyring)
            return latest;
        if (const auto key = define_or_explain(*old).connection.stored_password->key;
            !is_password_saved(latest, key))
            keyring.add(
                [key](const std::stop_token& stop) {
                    monitor::remove_password_from_keyring(key, stop);
                    return nullptr;
                },
                report());
        return latest;
    }

    void put_in_keyring(const std::string& key, const std::string& password) {
        keyring.add(
            [key, password](const std::stop_token& stop) {
                monitor::keep_password_in_keyring(key, password, stop);
                return nullptr;
            },
            [this](const QString& reason) {
                Q_EMIT book.problem(
                    tr("%1 The password is kept in memory, and asked for at the next start.").arg(reason));
            });
    }

    /// `done` runs once the form has been taken, and before the signals.
    void submit(const std::optional<ServerDefinition>& before, const ServerForm& form,
                const TaskQueue::Outcome& done, TaskQueue::OnFailure on_failure) {
        const auto saved_as =
            before && book.is_saved(*before) ? std::optional(before->display_name()) : std::nullopt;
        files.add(
            [=, this](const std::stop_token& stop) {
                const auto completed = complete(form, stop);
                std::optional<Settings> latest;
                if (form.saved || saved_as)
                    latest = store(saved_as, form.saved ? &completed.choices : nullptr);
                if (completed.password) {
                    const auto& key = completed.server.connection.stored_password->key;
                    monitor::keep_password_in_memory(key, *completed.password);
                    if (form.saved && completed.choices.password_source == PasswordSource::Keyring)
                        put_in_keyring(key, *completed.password);
                }
                return [=, this, server = completed.server] {
                    if (done)
                        done();
                    if (latest)
                        adopt(*latest);
                    if (before)
                        Q_EMIT book.replaced(*before, server);
                    else
                        Q_EMIT book.added(server);
                };
            },
            std::move(on_failure));
    }

    ServerDialog* open_editor(const ServerDefinition& server) {
        return open_dialog(tr("Edit server"), form_for(server, settings), server);
    }

    ServerDialog* open_dialog(const QString& title, const ServerForm& filled,
                              const std::optional<ServerDefinition>& before = {}) {
        const QPointer dialog = new ServerDialog(title, filled, window);
        QObject::connect(dialog, &ServerDialog::submitted, &book, [=, this](const ServerForm& form) {
            submit(
                before, form,
                [dialog] {
                    if (dialog)
                        dialog->accept();
                },
                [dialog, this](const QString& message) {
                    dialog ? dialog->show_failure(message) : report()(message);
                });
        });
        dialog->open();
        return dialog;
    }

    void use_password(const ServerDefinition& server, const std::string& password, bool in_keyring) {
        if (in_keyring && !password.empty()) {
            auto form = form_for(server, settings);
            form.password = password;
            form.choices.password_source = PasswordSource::Keyring;
            return submit(server, form, {}, report());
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
        keyring.add(
            [this, servers](const std::stop_token& stop) {
                std::vector<ServerDefinition> lacking;
                for (const auto& server : servers) {
                    const auto& stored = server.connection.stored_password;
                    const bool defined = !server.connection.user.empty();
                    if (defined && stored && !stored->look_up(stored->key, stop))
                        lacking.push_back(server);
                }
                return [this, lacking] { ask_passwords(lacking); };
            },
            report());
    }
};

ServerBook::ServerBook(QWidget* window, std::filesystem::path settings_file)
    : QObject(window), state_(std::make_unique<State>(*this, window, std::move(settings_file))) {}

ServerBook::~ServerBook() = default;

void ServerBook::load(bool with_servers) {
    state_->files.add(
        [this, with_servers, file = state_->file](const std::stop_token&) {
            const auto loaded = monitor::load_settings(file);
            std::vector<ServerDefinition> servers;
            if (with_servers)
                std::ranges::transform(loaded.servers, std::back_inserter(servers), define_or_explain);
            return [this, loaded, servers] {
                state_->adopt(loaded);
                for (const auto& server : servers)
                    Q_EMIT added(server);
                state_->ask_for_missing_passwords(servers);
            };
        },
        state_->report());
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
    if (!is_saved(server))
        return;
    state_->files.add(
        [state = state_.get(), name = server.display_name()](const std::stop_token&) {
            return [state, latest = state->store(name, nullptr)] { state->adopt(latest); };
        },
        state_->report());
}

void ServerBook::change_settings(std::function<void(Settings&)> change) {
    state_->files.add(
        [state = state_.get(), change = std::move(change)](const std::stop_token&) {
            return [state, latest = monitor::change_settings(change, state->file)] { state->adopt(latest); };
        },
        state_->report());
}

std::string ask_password_and_wait(const std::string& account) {
    PasswordDialog dialog(account, nullptr);
    if (dialog.exec() != QDialog::Accepted)
        throw Cancelled();
    return dialog.password();
}

} // namespace relaylens::connect
