#pragma once

#include <optional>
#include <stop_token>
#include <string>

// Passwords, in this process's memory or in the system keyring. Any thread may call these, but the
// keyring can wait for the user to unlock it, so the GUI thread keeps to those that end in `_in_memory`.
namespace relaylens::monitor {

void keep_password_in_memory(const std::string& key, const std::string& password);
std::optional<std::string> find_password_in_memory(const std::string& key, const std::stop_token& = {});

/// Looks in memory, then in the keyring. Empty also if there is no keyring. Throws Cancelled.
std::optional<std::string> find_password(const std::string& key, const std::stop_token& stop);

} // namespace relaylens::monitor
