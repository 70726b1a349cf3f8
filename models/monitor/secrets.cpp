#include "models/monitor/secrets.h"

#include "models/platform/keyring/keyring.h"

#include <map>
#include <mutex>

namespace relaylens::monitor {
namespace {

std::mutex secrets_mutex;
std::map<std::string, std::string> passwords_in_memory;

} // namespace

void keep_password_in_memory(const std::string& key, const std::string& password) {
    const std::scoped_lock lock(secrets_mutex);
    passwords_in_memory[key] = password;
}

std::optional<std::string> find_password_in_memory(const std::string& key, const std::stop_token&) {
    const std::scoped_lock lock(secrets_mutex);
    const auto found = passwords_in_memory.find(key);
    return found == passwords_in_memory.end() ? std::nullopt : std::optional(found->second);
}

std::optional<std::string> find_password(const std::string& key, const std::stop_token& stop) {
    if (auto password = find_password_in_memory(key))
        return password;
    if (const auto password = find_password_in_keyring(key, stop))
        keep_password_in_memory(key, *password);
    return find_password_in_memory(key);
}

} // namespace relaylens::monitor
