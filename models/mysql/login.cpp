#include "models/mysql/login.h"

#include "models/mysql/tls.h"

#include <errmsg.h>
#include <fmt/format.h>
#include <mysql.h>
#include <openssl/ssl.h>

#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

namespace relaylens::mysql {
namespace {

bool start_libraries() {
    // OpenSSL must not tear itself down at exit, under a cancelled login that is still running.
    return OPENSSL_init_ssl(OPENSSL_INIT_NO_ATEXIT, nullptr) == 1 &&
           mysql_library_init(0, nullptr, nullptr) == 0;
}

std::shared_ptr<MYSQL> new_handle(const ConnectionOptions& options) {
    static const bool started = start_libraries();
    std::shared_ptr<MYSQL> handle(started ? mysql_init(nullptr) : nullptr, mysql_close);
    if (!handle)
        throw Error("The MySQL client library failed to start");

    const auto set_number = [&](mysql_option option, unsigned value) {
        mysql_options(handle.get(), option, &value);
    };
    set_number(MYSQL_OPT_PROTOCOL, options.socket.empty() ? MYSQL_PROTOCOL_TCP : MYSQL_PROTOCOL_SOCKET);
    set_number(MYSQL_OPT_CONNECT_TIMEOUT, static_cast<unsigned>(options.connect_timeout.count()));
    set_number(MYSQL_OPT_READ_TIMEOUT, static_cast<unsigned>(options.read_timeout.count()));
    set_number(MYSQL_OPT_WRITE_TIMEOUT, static_cast<unsigned>(options.read_timeout.count()));
    set_number(MYSQL_OPT_LOCAL_INFILE, 0);
    mysql_options4(handle.get(), MYSQL_OPT_CONNECT_ATTR_ADD, "program_name", "relaylens");
    return handle;
}

/// The library cannot be interrupted while it resolves a name or waits for a greeting. So a thread of
/// its own does that, and on cancellation is left to time out and free the handle.
bool connect_to(const ConnectionOptions& target, const std::shared_ptr<MYSQL>& handle,
                const std::shared_ptr<TlsGuard>& guard, const std::stop_token& stop) {
    struct Attempt {
        std::mutex mutex;
        std::condition_variable_any finished;
        std::optional<bool> succeeded;
    };
    const auto attempt = std::make_shared<Attempt>();
    std::thread([handle, guard, target, attempt] {
        const bool by_socket = !target.socket.empty();
        const bool succeeded = guard->supervise(handle.get(), [&] {
            return mysql_real_connect(handle.get(), by_socket ? "localhost" : target.host.c_str(),
                                      target.user.c_str(), target.password.c_str(), nullptr, target.port,
                                      by_socket ? target.socket.c_str() : nullptr,
                                      CLIENT_MULTI_STATEMENTS) != nullptr;
        });
        mysql_thread_end();
        const std::scoped_lock lock(attempt->mutex);
        attempt->succeeded = succeeded;
        attempt->finished.notify_all();
    }).detach();

    std::unique_lock lock(attempt->mutex);
    attempt->finished.wait(lock, stop, [&] { return attempt->succeeded.has_value(); });
    if (stop.stop_requested())
        throw Cancelled();
    return *attempt->succeeded;
}

} // namespace

ConnectionOptions with_password(ConnectionOptions options, const std::stop_token& stop) {
    const auto stored = std::exchange(options.stored_password, std::nullopt);
    if (!stored)
        return options;
    auto password = stored->look_up(stored->key, stop);
    // Trying an empty password in place of a missing one would count against the account.
    if (!password)
        throw ServerError(own_error::password_needed,
                          fmt::format("No password is at hand for {}. Enter it in the window, or use "
                                      "--password, --login-path or ~/.my.cnf.",
                                      stored->key));
    options.password = std::move(*password);
    return options;
}

Login log_in(const ConnectionOptions& options, const std::stop_token& stop) {
    if (stop.stop_requested())
        throw Cancelled();
    const auto guard = std::make_shared<TlsGuard>(options, stop);
    Login login{.tunnel = options.ssh.empty() ? nullptr : std::make_unique<SshTunnel>(options, stop),
                .handle = new_handle(options)};
    auto target = login.tunnel ? login.tunnel->entrance() : options;
    target.password = options.password;

    auto* handle = login.handle.get();
    if (!connect_to(target, login.handle, guard, stop)) {
        try {
            guard->throw_if_cause(handle);
        } catch (const ServerError& failure) {
            // 5.7 as built with yaSSL stops at TLS 1.1. Where TLS is only preferred, that is as good as none.
            if (failure.code() != own_error::tls_too_old || !guard->allows_plain_text())
                throw;
            auto plain = options;
            plain.ssl_mode = SslMode::Disabled;
            return log_in(plain, stop);
        }
        if (login.tunnel && mysql_errno(handle) == CR_SERVER_LOST)
            login.tunnel->throw_if_cause();
        throw explain_connect_failure(mysql_errno(handle), mysql_error(handle), options);
    }
    login.transport = guard->describe(handle);
    if (login.tunnel) {
        login.tunnel->close_entrance();
        login.transport += ", through SSH to " + options.ssh;
    }
    return login;
}

} // namespace relaylens::mysql
