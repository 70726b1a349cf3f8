#include "ui/connect/server_form.h"

#include "models/base/text.h"
#include "models/monitor/server_address.h"

namespace relaylens::connect {

using monitor::PasswordSource;

const monitor::ServerChoices* find_saved(const monitor::Settings& settings, std::string_view name) {
    const auto found = std::ranges::find_if(settings.servers, [&](const auto& server) {
        return equals_ignoring_case(server.display_name(), name);
    });
    return found == settings.servers.end() ? nullptr : &*found;
}

ServerForm form_for(const monitor::ServerDefinition& server, const monitor::Settings& settings) {
    const auto& connection = server.connection;
    if (const auto* saved = find_saved(settings, server.display_name()))
        return {.choices = *saved, .earlier_password = connection.stored_password};
    const bool has_password = connection.stored_password || !connection.password.empty();
    return {.choices = {.name = server.name,
                        .address = connection.address(),
                        .user = connection.user,
                        .password_source = has_password ? PasswordSource::Ask : PasswordSource::Keyring,
                        .ssl_mode = connection.ssl_mode,
                        .ssl_ca = connection.ssl_ca,
                        .ssl_cert = connection.ssl_cert,
                        .ssl_key = connection.ssl_key,
                        .ssh = connection.ssh},
            .password = connection.password,
            .saved = false,
            .earlier_password = connection.stored_password};
}

CompletedForm complete(const ServerForm& form, const std::stop_token& stop) {
    auto choices = form.choices;
    if (monitor::holds_password(choices.address))
        throw Error("The address is saved and shown as it is. Move the password to its own field.");
    // The next start may be in another folder.
    for (auto* file : {&choices.defaults_file, &choices.ssl_ca, &choices.ssl_cert, &choices.ssl_key}) {
        if (!file->empty() && !file->starts_with("~/"))
            *file = std::filesystem::absolute(*file);
    }
    if (choices.address.empty())
        choices.address = monitor::address_in_option_files(choices);
    const auto address = monitor::parse_server_address(choices.address);
    choices.address = address.text;
    if (!address.user.empty())
        choices.user = address.user;
    if (choices.password_source == PasswordSource::Keyring && form.password.empty() &&
        !form.earlier_password) {
        if (form.recorded)
            throw Error("Enter the password. This address comes from the history: to send it the password of "
                        "an option file, choose that under Keep it.");
        choices.password_source = PasswordSource::OptionFiles;
    }

    CompletedForm completed{.choices = choices, .server = monitor::define_server(choices)};
    const auto& stored = completed.server.connection.stored_password;
    if (!stored)
        return completed;
    if (!form.password.empty())
        completed.password = form.password;
    else if (form.earlier_password && form.earlier_password->key != stored->key)
        throw Error("Enter the password again: a stored one never goes to another address or user.");
    else if (form.earlier_password)
        completed.password = form.earlier_password->look_up(stored->key, stop);
    return completed;
}

} // namespace relaylens::connect
