#include "models/schema/server_schema.h"

#include "models/schema/definition_check.h"

#include <fmt/format.h>

#include <mutex>

namespace relaylens::schema {
namespace {

using namespace std::chrono_literals;
using binlog::Table;
using binlog::Transaction;

constexpr auto pause_after_failure = 2s;
/// A server that has answered before gets this long to come back, as from a restart.
constexpr auto time_to_come_back = 10s;
constexpr auto retry_period = 500ms;

} // namespace

class ServerSchema::Lookup {
public:
    Lookup(SchemaRequest request, std::stop_token stop)
        : request_(std::move(request)), stop_(std::move(stop)), connection_(request_.server, stop_),
          cache_(connection_, request_.reads_own_log(),
                 request_.trusted && !request_.reads_own_log() ? Binlogs::Omitted : Binlogs::Listed),
          check_(request_, stop_) {}

    std::mutex mutex;

    void connect() {
        connection_.use([](mysql::Connection&) {});
    }

    Answer find(const Table& table, const Transaction& transaction) {
        const auto began = std::chrono::steady_clock::now();
        if (failure_ && began < paused_until_)
            return *failure_;
        const bool may_wait = !failure_ && connection_.opened_at();
        while (true) {
            try {
                auto answer = find_once(table, transaction);
                failure_.reset();
                return answer;
            } catch (const mysql::ServerError& error) {
                const auto now = std::chrono::steady_clock::now();
                if (!may_wait || !error.connection_lost() || now > began + time_to_come_back) {
                    paused_until_ = now + pause_after_failure;
                    return failure_.emplace(unchecked(error, true));
                }
            }
            if (!sleep_for(retry_period, stop_))
                throw Cancelled();
        }
    }

    const mysql::ConnectionOptions& server() const { return request_.server; }

private:
    static Answer unchecked(const Error& failure, bool transient) {
        return {.problem = fmt::format("its definition could not be checked: {}", failure.what()),
                .transient = transient};
    }

    /// Throws the ServerErrors that would meet any table alike.
    Answer find_once(const Table& table, const Transaction& transaction) {
        try {
            const TableName name{table.schema, table.name};
            const auto& described = cache_.describe(name, transaction);
            if (!described.definition)
                return {.problem =
                            fmt::format("{} has no such table, or this account may not SELECT from it ({})",
                                        request_.server.address(), described.grant)};
            if (!request_.trusted)
                check_.check(name, transaction, described);
            return {.definition = described.definition};
        } catch (const OutdatedDefinition& reason) {
            return {.problem = reason.what()};
        } catch (const mysql::ServerError& failure) {
            if (!failure.access_denied())
                throw;
            return unchecked(failure, false);
        } catch (const Error& failure) {
            return unchecked(failure, false);
        }
    }

    SchemaRequest request_;
    std::stop_token stop_;
    KeptConnection connection_;
    DefinitionCache cache_;
    DefinitionCheck check_;
    std::optional<Answer> failure_; ///< Until the server answers again.
    std::chrono::steady_clock::time_point paused_until_;
};

ServerSchema::ServerSchema(SchemaRequest request, std::stop_token stop)
    : lookup_(std::make_unique<Lookup>(std::move(request), std::move(stop))) {}

ServerSchema::~ServerSchema() = default;

void ServerSchema::connect() {
    const std::scoped_lock lock(lookup_->mutex);
    lookup_->connect();
}

binlog::DefinitionSource::Answer ServerSchema::find(const Table& table, const Transaction& transaction) {
    const std::scoped_lock lock(lookup_->mutex);
    return lookup_->find(table, transaction);
}

const mysql::ConnectionOptions& ServerSchema::server() const {
    return lookup_->server();
}

} // namespace relaylens::schema
