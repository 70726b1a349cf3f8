#include "models/topology/topology.h"

#include "models/base/text.h"
#include "models/topology/identity.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace relaylens::replication {
namespace {

constexpr std::uint32_t first_seen_key = 1U << 31;

/// What one server says about another.
struct Claim {
    std::string host;
    std::uint16_t port = 0;
    std::optional<gtid::Uuid> uuid;
    std::uint32_t server_id = 0;
};

bool lists(const Server& source, const Server& replica) {
    return std::ranges::any_of(source.status->readers, [&](const ListedReader& reader) {
        return reader.server_id == replica.server_id &&
               (reader.port == replica.status->settings->port || reader.port == replica.port);
    });
}

/// False if the channel is connected, but not to `source`.
bool could_feed(const Server& source, const Server& replica, const ChannelStatus& channel) {
    // MySQL's list has only the replicas with a UUID.
    const bool would_list = !source.status->missing_grants.contains(Privilege::ReplicaList) &&
                            (!source.status->settings->dialect.has_server_uuid || replica.uuid);
    return channel.receiver != ThreadState::Running || lists(source, replica) ||
           (!would_list && source.status->settings->port == channel.source_port);
}

} // namespace

class Topology::Linker {
public:
    Linker(Topology& memory, std::span<Server> servers) : memory_(memory), servers_(servers) {
        for (auto& server : servers) {
            if (!server.status) {
                silent_.push_back(&server);
            } else if (!server.alias_of) {
                by_server_id_.emplace(server.server_id, &server);
                if (server.uuid)
                    by_uuid_.emplace(*server.uuid, &server);
            }
        }
    }

    std::map<ServerKey, Server> link() && {
        for (auto& server : servers_) {
            if (!server.status)
                continue;
            for (const auto& channel : server.status->channels) {
                const auto source = source_of(server, channel).key;
                server.channels.push_back({.status = channel, .source = source});
                replication_users_.emplace(source, channel.source_user);
            }
            link_group(server);
        }
        for (const auto& server : servers_) {
            if (server.status && server.contact == Contact::Connected && !server.alias_of)
                link_readers(server);
        }
        return std::move(seen_);
    }

private:
    Server* other_at(const Claim& claim, const Server& replica) {
        const auto found = std::ranges::find_if(servers_, [&](const Server& server) {
            return !server.alias_of && server.key != replica.key && is_at(server, claim.host, claim.port);
        });
        return found == servers_.end() ? nullptr : &*found;
    }

    /// Whether the replica that `source` lists under this one's id is another, which dials its very address.
    bool feeds_namesake(const Server& source, const Server& replica) const {
        const auto dials_it = [&](const ChannelStatus& channel) {
            return is_at(source, channel.source_host, channel.source_port);
        };
        const auto [first, end] = by_server_id_.equal_range(replica.server_id);
        return std::any_of(first, end, [&](const auto& entry) {
            return entry.second->identity != replica.identity &&
                   std::ranges::any_of(entry.second->status->channels, dials_it);
        });
    }

    Server& source_of(const Server& replica, const ChannelStatus& channel) {
        const Claim claim{channel.source_host, channel.source_port, channel.source_uuid,
                          channel.source_server_id};
        // A receiver that is not connected knows its source's address, but an old identity or none.
        Server* addressed = channel.receiver == ThreadState::Running ? nullptr : other_at(claim, replica);
        // MariaDB even keeps the old server_id when it is repointed.
        if (addressed && !claim.uuid)
            return *addressed;
        Server* best = nullptr;
        int best_score = -1;
        const Server* unverified = nullptr;
        const auto consider = [&](Server* candidate) {
            if (candidate->identity == replica.identity)
                return;
            const bool at_address = is_at(*candidate, claim.host, claim.port);
            if (!claim.uuid && !at_address) {
                if (!could_feed(*candidate, replica, channel) || feeds_namesake(*candidate, replica))
                    return;
                auto& match = memory_.source_matches_[{
                    replica.identity, host_and_port(claim.host, claim.port), candidate->identity}];
                if (const auto verdict = match.update(*candidate, replica, channel);
                    verdict != SourceMatch::Verdict::Matches) {
                    memory_.may_find_source_ |= channel.receiver == ThreadState::Running;
                    unverified = verdict == SourceMatch::Verdict::Unverified ? candidate : unverified;
                    return;
                }
            }
            const int score = 4 * at_address + 2 * lists(*candidate, replica) +
                              (candidate->status->settings->port == claim.port);
            if (score > best_score)
                std::tie(best, best_score) = std::pair(candidate, score);
        };
        if (claim.uuid) {
            for (auto [next, end] = by_uuid_.equal_range(*claim.uuid); next != end; ++next)
                consider(next->second);
        } else if (claim.server_id != 0) {
            for (auto [next, end] = by_server_id_.equal_range(claim.server_id); next != end; ++next)
                consider(next->second);
        }
        if (best || addressed)
            return best ? *best : *addressed;
        auto& source = unidentified(claim, replica);
        if (unverified && source.contact == Contact::Seen)
            source.problem = fmt::format("{0} has the server_id of {1}'s source, {2}, but nothing shows that "
                                         "it is that server. If it is, give {1} a report_host.",
                                         unverified->name, replica.name, source.name);
        return source;
    }

    /// A monitored server that has never answered, else one that is only seen.
    Server& unidentified(const Claim& claim, const Server& witness) {
        const auto silent = std::ranges::find_if(
            silent_, [&](const Server* server) { return is_at(*server, claim.host, claim.port); });
        const auto address = host_and_port(claim.host, claim.port);
        auto& server = silent != silent_.end()
                           ? **silent
                           : seen(claim.uuid ? claim.uuid->text() : name_of(claim), witness);
        if (server.contact == Contact::Seen && server.host.empty()) {
            server.host = claim.host;
            server.port = claim.port;
            server.address = claim.host.empty() ? "" : address;
            server.name = claim.host.empty() ? fmt::format("server {}", claim.server_id) : address;
        }
        server.uuid = claim.uuid ? claim.uuid : server.uuid;
        server.server_id = claim.server_id != 0 ? claim.server_id : server.server_id;
        return server;
    }

    static std::string name_of(const Claim& claim) {
        return fmt::format("{}:{}#{}", lowercase(claim.host), claim.port,
                           claim.host.empty() ? claim.server_id : 0);
    }

    Server& seen(const std::string& name, const Server& witness) {
        auto& keys = memory_.seen_keys_;
        const auto key =
            keys.try_emplace(name, ServerKey{first_seen_key + static_cast<std::uint32_t>(keys.size())})
                .first->second;
        return seen_
            .try_emplace(key, Server{.key = key,
                                     .contact = Contact::Seen,
                                     .seen_by = witness.alias_of.value_or(witness.key)})
            .first->second;
    }

    static bool reads_from(const Server& replica, const Server& source) {
        return std::ranges::contains(replica.channels, std::optional(source.key), &Channel::source);
    }

    static void link_unless_known(Server& replica, const Server& source) {
        if (!replica.status && !reads_from(replica, source))
            replica.channels.push_back({.source = source.key});
    }

    void link_readers(const Server& source) {
        const auto known = [&](const ListedReader& reader) {
            bool found = reader.uuid && by_uuid_.contains(*reader.uuid);
            for (auto [next, end] = by_server_id_.equal_range(reader.server_id); next != end; ++next) {
                const auto& replica = *next->second;
                found |=
                    !reader.uuid && (reads_from(replica, source) || is_at(replica, reader.host, reader.port));
            }
            return found;
        };
        for (const auto& reader : source.status->readers) {
            if (reader.server_id != 0 && !known(reader))
                link_unless_known(
                    unidentified({reader.host, reader.port, reader.uuid, reader.server_id}, source), source);
        }
        for (const auto& reader : source.status->readers) {
            // Without performance_schema, a replica's own dump thread looks like any other.
            if (reader.server_id != 0 || replication_users_.contains({source.key, reader.user}))
                continue;
            const auto name = reader.user + '@' + reader.host;
            auto& server = seen(name, source);
            server.name = name;
            server.host = reader.host;
            server.contact = Contact::Reader;
            link_unless_known(server, source);
        }
    }

    Server& member_server(const GroupMember& member, const Server& witness) {
        const auto found = by_uuid_.find(member.uuid);
        return found != by_uuid_.end() ? *found->second
                                       : unidentified({member.host, member.port, member.uuid}, witness);
    }

    /// Secondaries follow the primary. Where all are primaries, each follows the next, which makes a ring.
    static const GroupMember* leader_for(const gtid::Uuid& member, const std::vector<GroupMember>& view) {
        const GroupMember* first = nullptr;
        for (const auto& other : view) {
            if (!other.primary || other.uuid == member)
                continue;
            if (other.uuid > member)
                return &other;
            first = first ? first : &other;
        }
        return first;
    }

    void link_group(Server& server) {
        const auto& status = *server.status;
        if (!status.settings->group_name || !status.uuid)
            return;
        server.group = status.settings->group_name;
        auto& roster = memory_.group_members_[*server.group];
        for (const auto& member : status.group)
            roster[member.uuid] = member;
        for (const auto& [uuid, member] : roster) {
            auto& other = member_server(member, server);
            other.group = server.group;
            const auto* leader = leader_for(uuid, status.group);
            if (leader && !other.status && other.channels.empty())
                other.channels.push_back(
                    {.source = member_server(*leader, server).key, .kind = LinkKind::Group});
        }
        const auto* leader = leader_for(*status.uuid, status.group);
        if (!leader)
            return;
        auto applier = status.group_replication_applier;
        applier.name = "group_replication_applier";
        applier.source_host = leader->host;
        applier.source_port = leader->port;
        applier.source_uuid = leader->uuid;
        applier.auto_position = true;
        applier.receiver = applier.applier = ThreadState::Running;
        server.channels.push_back({.status = std::move(applier),
                                   .source = member_server(*leader, server).key,
                                   .kind = LinkKind::Group});
    }

    Topology& memory_;
    std::span<Server> servers_;
    std::multimap<gtid::Uuid, Server*> by_uuid_;
    std::multimap<std::uint32_t, Server*> by_server_id_;
    std::vector<Server*> silent_;
    std::set<std::pair<ServerKey, std::string_view>> replication_users_; ///< With the source that they use.
    std::map<ServerKey, Server> seen_;
};

void Topology::link(std::vector<Server>& servers) {
    may_find_source_ = false;
    for (auto& [key, server] : Linker(*this, servers).link())
        servers.push_back(std::move(server));
}

} // namespace relaylens::replication
