#pragma once

#include "models/monitor/settings.h"

namespace relaylens::connect {

/// What the server dialog holds.
struct ServerForm {
    monitor::ServerChoices choices{.password_source = monitor::PasswordSource::Keyring};
    std::string password; ///< Empty leaves it as it is.
    bool saved = true;
    /// The key of the password that the server had when the dialog opened, if it had one.
    std::optional<mysql::StoredPassword> earlier_password;
    /// A history gave the address, so the option files' password goes there only if the user chooses them.
    bool recorded = false;
};

/// The saved server of that display name; null if there is none.
const monitor::ServerChoices* find_saved(const monitor::Settings& settings, std::string_view name);

ServerForm form_for(const monitor::ServerDefinition& server, const monitor::Settings& settings);

struct CompletedForm {
    monitor::ServerChoices choices;
    monitor::ServerDefinition server;
    std::optional<std::string> password; ///< To be kept under the key of the server's stored password.
};

/// Reads option files and the keyring. Throws Error for a mistake in the form, or Cancelled.
CompletedForm complete(const ServerForm& form, const std::stop_token& stop);

} // namespace relaylens::connect
