#include "models/monitor/cdc_grants.h"

#include "models/mysql/probe/account_grants.h"
#include "models/topology/health.h"

#include <atomic>
#include <thread>

namespace relaylens::monitor {
namespace {

constexpr std::size_t max_asked_at_once = 16;

readiness::ServerGrants grants_on(const ServerDefinition& server, const readiness::AccountName& account,
                                  const std::stop_token& stop) {
    try {
        mysql::Connection connection(server.connection, stop);
        return {.accounts = read_grants(connection, account)};
    } catch (const mysql::ServerError& error) {
        return {.problem = error.what(), .denied = error.access_denied()};
    } catch (const std::exception& error) {
        return {.problem = error.what()};
    }
}

} // namespace

Definitions answering_definitions(const replication::Snapshot& snapshot, const FindDefinition& find) {
    Definitions definitions;
    for (const auto& server : snapshot.servers) {
        if (auto definition = is_examined(server) ? find(server.key) : std::nullopt)
            definitions.emplace(server.key, std::move(*definition));
    }
    return definitions;
}

readiness::CdcGrants read_cdc_grants(const Definitions& servers, const readiness::AccountName& account,
                                     const std::stop_token& stop) {
    readiness::CdcGrants grants{account};
    std::vector<std::pair<const ServerDefinition*, readiness::ServerGrants*>> tasks;
    for (const auto& [key, server] : servers)
        tasks.emplace_back(&server, &grants.servers[key]);
    std::atomic<std::size_t> taken = 0;
    std::vector<std::jthread> threads(std::min(tasks.size(), max_asked_at_once));
    for (auto& thread : threads) {
        thread = std::jthread([&] {
            for (auto next = taken++; next < tasks.size() && !stop.stop_requested(); next = taken++)
                *tasks[next].second = grants_on(*tasks[next].first, account, stop);
        });
    }
    threads.clear();
    if (stop.stop_requested())
        throw Cancelled();
    return grants;
}

} // namespace relaylens::monitor
