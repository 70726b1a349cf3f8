#pragma once

#include <optional>
#include <stop_token>
#include <string>

namespace relaylens {

// The system's store of passwords. Any thread may call these, and they can wait for the user to unlock it.

/// Empty also if there is no keyring. Throws Cancelled.
std::optional<std::string> find_password_in_keyring(const std::string& key, const std::stop_token& stop);
/// Throws Error if there is no keyring or it stays locked, or Cancelled.
void keep_password_in_keyring(const std::string& key, const std::string& password,
                              const std::stop_token& stop);
/// Removes it from the keyring, if that can be reached. Throws Cancelled.
void remove_password_from_keyring(const std::string& key, const std::stop_token& stop);

} // namespace relaylens
