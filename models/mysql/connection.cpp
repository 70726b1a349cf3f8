#include "models/mysql/connection.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <mysql.h>
#include <sys/socket.h>

#include <condition_variable>
#include <mutex>
#include <thread>

namespace relaylens::mysql {
namespace {

std::shared_ptr<MYSQL> new_handle(const ConnectionOptions& options) {
    static const int initialised = mysql_library_init(0, nullptr, nullptr);
    std::shared_ptr<MYSQL> handle(initialised == 0 ? mysql_init(nullptr) : nullptr, mysql_close);
    if (!handle)
        throw Error("The MySQL client library failed to start");

    const auto set_number = [&](mysql_option option, unsigned value) {
        mysql_options(handle.get(), option, &value);
    };
    const auto set_text = [&](mysql_option option, const std::string& value) {
        if (!value.empty())
            mysql_options(handle.get(), option, value.c_str());
    };
    set_number(MYSQL_OPT_PROTOCOL, options.socket.empty() ? MYSQL_PROTOCOL_TCP : MYSQL_PROTOCOL_SOCKET);
    set_number(MYSQL_OPT_CONNECT_TIMEOUT, static_cast<unsigned>(options.connect_timeout.count()));
    set_number(MYSQL_OPT_READ_TIMEOUT, static_cast<unsigned>(options.read_timeout.count()));
    set_number(MYSQL_OPT_WRITE_TIMEOUT, static_cast<unsigned>(options.read_timeout.count()));
    set_number(MYSQL_OPT_LOCAL_INFILE, 0);
    if (options.ssl_mode)
        set_number(MYSQL_OPT_SSL_MODE, SSL_MODE_DISABLED + static_cast<unsigned>(*options.ssl_mode));
    set_text(MYSQL_OPT_SSL_CA, options.ssl_ca);
    set_text(MYSQL_OPT_SSL_CERT, options.ssl_cert);
    set_text(MYSQL_OPT_SSL_KEY, options.ssl_key);
    mysql_options4(handle.get(), MYSQL_OPT_CONNECT_ATTR_ADD, "program_name", "relaylens");
    return handle;
}

/// The library cannot be interrupted while it resolves a name or waits for a greeting. So a thread of
/// its own does that, and on cancellation is left to time out and free the handle.
bool log_in(const std::shared_ptr<MYSQL>& handle, const ConnectionOptions& options,
            const std::stop_token& stop) {
    struct Attempt {
        std::mutex mutex;
        std::condition_variable_any finished;
        std::optional<bool> succeeded;
    };
    const auto attempt = std::make_shared<Attempt>();
    std::thread([handle, options, attempt] {
        const bool by_socket = !options.socket.empty();
        const bool succeeded =
            mysql_real_connect(handle.get(), by_socket ? "localhost" : options.host.c_str(),
                               options.user.c_str(), options.password.c_str(), nullptr, options.port,
                               by_socket ? options.socket.c_str() : nullptr, CLIENT_MULTI_STATEMENTS);
        mysql_thread_end();
        const std::scoped_lock lock(attempt->mutex);
        attempt->succeeded = succeeded;
        attempt->finished.notify_all();
    }).detach();

    std::unique_lock lock(attempt->mutex);
    if (!attempt->finished.wait(lock, stop, [&] { return attempt->succeeded.has_value(); }))
        throw Cancelled();
    return *attempt->succeeded;
}

ServerVersion parse_version(std::string_view greeting) {
    ServerVersion version{.mariadb = greeting.contains("MariaDB")};
    if (constexpr std::string_view disguise = "5.5.5-"; version.mariadb && greeting.starts_with(disguise))
        greeting.remove_prefix(disguise.size());
    version.text = greeting;
    auto parts = split(greeting.substr(0, greeting.find_first_not_of("0123456789.")), '.');
    parts.resize(3);
    for (const auto part : parts)
        version.number = version.number * 100 + parse_number<unsigned>(part).value_or(0);
    return version;
}

Result copy_result(MYSQL_RES* stored) {
    Result result;
    for (const auto& field : std::span(mysql_fetch_fields(stored), mysql_num_fields(stored)))
        result.columns.emplace_back(field.name, field.name_length);
    while (MYSQL_ROW cells = mysql_fetch_row(stored)) {
        const auto* lengths = mysql_fetch_lengths(stored);
        auto& row = result.rows.emplace_back(result.columns.size());
        for (std::size_t i = 0; i < row.size(); ++i) {
            if (cells[i])
                row[i].emplace(cells[i], lengths[i]);
        }
    }
    return result;
}

} // namespace

Connection::Connection(const ConnectionOptions& options, std::stop_token stop)
    : handle_(new_handle(options)), address_(options.address()), stop_(std::move(stop)) {
    if (!log_in(handle_, options, stop_))
        throw explain_connect_failure(mysql_errno(handle()), mysql_error(handle()), options);
    socket_ = UniqueFd(::fcntl(handle_->net.fd, F_DUPFD_CLOEXEC, 0));
    interrupt_.emplace(stop_, [fd = socket_.get()] { ::shutdown(fd, SHUT_RDWR); });
    transport_ = mysql_get_ssl_cipher(handle()) ? "TLS" : "not encrypted";
    version_ = parse_version(mysql_get_server_info(handle()));
    // Older servers do not know the library's default collation, and would silently speak latin1.
    query("SET NAMES utf8mb4");
}

Connection::~Connection() = default;

std::vector<Result> Connection::query_all(std::string_view sql) {
    if (mysql_real_query(handle(), sql.begin(), sql.size()) != 0)
        throw_last_error();
    std::vector<Result> results;
    while (true) {
        const std::unique_ptr<MYSQL_RES, decltype(&mysql_free_result)> stored(mysql_store_result(handle()),
                                                                              mysql_free_result);
        if (!stored && mysql_field_count(handle()) != 0)
            throw_last_error();
        results.push_back(stored ? copy_result(stored.get()) : Result());
        const int next = mysql_next_result(handle());
        if (next < 0)
            return results;
        if (next > 0)
            throw_last_error();
    }
}

Result Connection::query(std::string_view sql) {
    return std::move(query_all(sql).back());
}

std::string Connection::query_value(std::string_view sql) {
    const auto result = query(sql);
    return result.rows.empty() ? "" : result.rows.front().front().value_or("");
}

void Connection::throw_last_error() {
    if (stop_.stop_requested())
        throw Cancelled();
    const auto code = mysql_errno(handle());
    throw ServerError(code, fmt::format("{}: {} (error {})", address_, mysql_error(handle()), code));
}

} // namespace relaylens::mysql
