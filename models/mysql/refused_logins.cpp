#include "models/mysql/refused_logins.h"

#include "models/mysql/server_error.h"

#include <condition_variable>
#include <map>
#include <mutex>

namespace relaylens::mysql {
namespace {

struct LoginRecord {
    bool works = false;
    unsigned under_way = 0;
    std::exception_ptr refusal;
};

/// All that decides whether a login is accepted.
auto credentials_of(const ConnectionOptions& options) {
    return std::tuple(options.route(), options.user, options.password, options.ssl_mode, options.ssl_ca,
                      options.ssl_cert, options.ssl_key, options.accepted_certificates);
}

struct LoginRecords {
    std::mutex mutex;
    std::condition_variable_any changed;
    std::map<decltype(credentials_of({})), LoginRecord> by_credentials;
};

LoginRecords& login_records() {
    static auto& records = *new LoginRecords; // A background job may outlive main.
    return records;
}

} // namespace

void unless_refused(const ConnectionOptions& options, const std::stop_token& stop,
                    const std::function<void()>& log_in) {
    auto& records = login_records();
    std::unique_lock lock(records.mutex);
    auto& record = records.by_credentials[credentials_of(options)];
    if (!records.changed.wait(lock, stop, [&] { return record.works || record.under_way == 0; }))
        throw Cancelled();
    if (record.refusal)
        std::rethrow_exception(record.refusal);
    ++record.under_way;
    lock.unlock();

    const auto finish = [&](std::optional<bool> works, const std::exception_ptr& refusal = nullptr) {
        lock.lock();
        --record.under_way;
        record.works = works.value_or(record.works);
        if (refusal)
            record.refusal = refusal;
        records.changed.notify_all();
    };
    try {
        log_in();
    } catch (const ServerError& error) {
        finish(false, error.login_refused() ? std::current_exception() : nullptr);
        throw;
    } catch (...) {
        finish(std::nullopt);
        throw;
    }
    finish(true);
}

void forget_refusal(const ConnectionOptions& options) {
    auto& records = login_records();
    const std::scoped_lock lock(records.mutex);
    const auto route = options.route();
    for (auto& [credentials, record] : records.by_credentials) {
        if (std::get<0>(credentials) == route && std::get<1>(credentials) == options.user)
            record.refusal = nullptr;
    }
}

} // namespace relaylens::mysql
