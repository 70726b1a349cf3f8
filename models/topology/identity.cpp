#include "models/topology/identity.h"

#include "models/base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

namespace relaylens::replication {
namespace {

bool same_process(const Server& left, const Server& right) {
    const auto& ours = *left.status->settings;
    const auto& theirs = *right.status->settings;
    // A server that has stopped answering may since have restarted under the other address.
    const bool both_current = left.contact == Contact::Connected && right.contact == Contact::Connected;
    return ours.hostname == theirs.hostname && ours.port == theirs.port && ours.datadir == theirs.datadir &&
           (!both_current || std::chrono::abs(ours.started - theirs.started) < std::chrono::seconds(3));
}

/// For all we know without DNS.
bool same_host(std::string_view left, std::string_view right) {
    const auto canonical = [](std::string_view host) {
        return equals_ignoring_case(host, "localhost") || host == "::1" ? "127.0.0.1" : host;
    };
    return !left.empty() && equals_ignoring_case(canonical(left), canonical(right));
}

} // namespace

void identify(std::span<Server> servers) {
    std::vector<Server*> answered;
    for (auto& server : servers) {
        if (server.status)
            answered.push_back(&server);
    }
    // Of two addresses for one server, one that works stands for it.
    std::ranges::stable_partition(answered,
                                  [](const Server* server) { return server->contact == Contact::Connected; });

    std::unordered_map<std::string, std::vector<const Server*>> namesakes;
    for (auto* server : answered) {
        const auto& status = *server->status;
        const auto place = host_and_port(status.settings->hostname, status.settings->port);
        server->uuid = status.uuid;
        server->server_id = status.server_id;
        server->identity = status.uuid ? status.uuid->text() : fmt::format("{}@{}", status.server_id, place);

        auto& others = namesakes[server->identity];
        const auto same =
            std::ranges::find_if(others, [&](const Server* other) { return same_process(*server, *other); });
        if (same != others.end()) {
            server->alias_of = (*same)->key;
            server->identity = (*same)->identity;
            continue;
        }
        if (!others.empty())
            server->identity += '@' + server->address;
        others.push_back(server);
    }
}

bool is_at(const Server& server, std::string_view host, std::uint16_t port) {
    return (server.port == port && same_host(server.host, host)) ||
           (server.status && server.status->settings->port == port &&
            same_host(server.status->settings->hostname, host));
}

} // namespace relaylens::replication
