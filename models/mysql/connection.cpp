#include "models/mysql/connection.h"

#include "models/mysql/login.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <mysql.h>
#include <sys/socket.h>

#include <span>

namespace relaylens::mysql {
namespace {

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
    : address_(options.address()), stop_(std::move(stop)) {
    auto login = log_in(options, stop_);
    tunnel_ = std::move(login.tunnel);
    handle_ = std::move(login.handle);
    transport_ = std::move(login.transport);
    socket_ = UniqueFd(::fcntl(handle_->net.fd, F_DUPFD_CLOEXEC, 0));
    interrupt_.emplace(stop_, [fd = socket_.get()] { ::shutdown(fd, SHUT_RDWR); });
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
