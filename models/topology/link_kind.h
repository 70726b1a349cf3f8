#pragma once

#include <array>
#include <string_view>
#include <utility>

namespace relaylens::replication {

/// How transactions reach a server.
enum class LinkKind { Channel, Group };

struct LinkTraits {
    std::string_view name; ///< As in JSON.
    /// It fetches the binlog of one source. Otherwise its `source` only stands for a cluster of peers.
    bool reads_binlog = false;
    /// It has a row in SHOW REPLICA STATUS, and START, STOP and CHANGE REPLICATION SOURCE act on it.
    bool has_replica_status = false;
};

/// In the order of the enumeration.
inline constexpr std::array link_kinds{
    LinkTraits{.name = "channel", .reads_binlog = true, .has_replica_status = true},
    LinkTraits{.name = "group"},
};

constexpr LinkTraits traits_of(LinkKind kind) {
    return link_kinds.at(std::to_underlying(kind));
}

} // namespace relaylens::replication
