#include "models/platform/keyring/keyring.h"

#include "models/base/error.h"

#include <libsecret/secret.h>

#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>

namespace relaylens {
namespace {

constexpr const char* account_attribute = "account";
const SecretSchema keyring_schema{
    "org.relaylens.Password", SECRET_SCHEMA_NONE, {{account_attribute, SECRET_SCHEMA_ATTRIBUTE_STRING}}};

std::mutex turn_mutex;

/// One call to libsecret. Calls take turns, so that a locked keyring asks once and not once per server.
class KeyringCall {
public:
    explicit KeyringCall(const std::stop_token& stop) : stop_(stop) {
        std::unique_lock lock(turn_mutex);
        if (!turn_ended.wait(lock, stop, [] { return !busy; }))
            throw Cancelled();
        busy = true;
    }
    KeyringCall(const KeyringCall&) = delete;
    KeyringCall& operator=(const KeyringCall&) = delete;
    ~KeyringCall() {
        g_clear_error(&error_);
        const std::scoped_lock lock(turn_mutex);
        busy = false;
        turn_ended.notify_all();
    }

    /// Runs `call(cancellable, error)` and returns why it failed, if it did.
    std::optional<std::string> run(const auto& call) {
        const std::unique_ptr<GCancellable, decltype(&g_object_unref)> cancellable(g_cancellable_new(),
                                                                                   g_object_unref);
        const std::stop_callback cancel(stop_, [&] { g_cancellable_cancel(cancellable.get()); });
        call(cancellable.get(), &error_);
        if (stop_.stop_requested())
            throw Cancelled();
        return error_ ? std::optional<std::string>(error_->message) : std::nullopt;
    }

private:
    static inline bool busy = false;
    static inline std::condition_variable_any turn_ended;
    std::stop_token stop_;
    GError* error_ = nullptr;
};

} // namespace

std::optional<std::string> find_password_in_keyring(const std::string& key, const std::stop_token& stop) {
    std::optional<std::string> password;
    KeyringCall(stop).run([&](GCancellable* cancellable, GError** error) {
        // Each waiting server would bring back an unlock prompt that the user has just dismissed.
        static std::chrono::steady_clock::time_point quiet_until;
        if (std::chrono::steady_clock::now() < quiet_until)
            return;
        if (char* found = secret_password_lookup_sync(&keyring_schema, cancellable, error, account_attribute,
                                                      key.c_str(), nullptr)) {
            password = found;
            secret_password_free(found);
        } else if (GList* locked =
                       *error ? nullptr
                              : secret_password_search_sync(&keyring_schema, SECRET_SEARCH_NONE, cancellable,
                                                            error, account_attribute, key.c_str(), nullptr)) {
            g_list_free_full(locked, g_object_unref);
            quiet_until = std::chrono::steady_clock::now() + std::chrono::seconds(10);
        }
    });
    return password;
}

void keep_password_in_keyring(const std::string& key, const std::string& password,
                              const std::stop_token& stop) {
    bool stored = false;
    const auto failure = KeyringCall(stop).run([&](GCancellable* cancellable, GError** error) {
        stored = secret_password_store_sync(&keyring_schema, SECRET_COLLECTION_DEFAULT,
                                            ("Relaylens: " + key).c_str(), password.c_str(), cancellable,
                                            error, account_attribute, key.c_str(), nullptr);
    });
    if (!stored)
        throw Error("The system keyring is not available (" + failure.value_or("it stayed locked") + ").");
}

void remove_password_from_keyring(const std::string& key, const std::stop_token& stop) {
    KeyringCall(stop).run([&](GCancellable* cancellable, GError** error) {
        secret_password_clear_sync(&keyring_schema, cancellable, error, account_attribute, key.c_str(),
                                   nullptr);
    });
}

} // namespace relaylens
