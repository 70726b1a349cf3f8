#include "models/findings/causes/locks.h"

#include <algorithm>
#include <array>
#include <set>

namespace relaylens::replication {
namespace {

/// What a metadata lock does to its object, and what it forbids to others.
struct LockMode {
    std::string_view type;
    unsigned does = 0;
    unsigned forbids = 0;
};

constexpr unsigned looks = 1, reads = 2, writes = 4, may_alter = 8, intends = 16;

constexpr auto lock_modes = std::to_array<LockMode>({
    {"INTENTION_EXCLUSIVE", intends},
    {"SHARED", looks, intends},
    {"SHARED_HIGH_PRIO", looks},
    {"SHARED_READ", reads},
    {"SHARED_WRITE", reads | writes},
    {"SHARED_WRITE_LOW_PRIO", reads | writes},
    {"SHARED_UPGRADABLE", reads | may_alter, may_alter},
    {"SHARED_READ_ONLY", reads, writes},
    {"SHARED_NO_WRITE", reads | may_alter, writes | may_alter},
    {"SHARED_NO_READ_WRITE", reads | writes | may_alter, reads | writes | may_alter},
    {"EXCLUSIVE", ~0U, ~0U},
    // MariaDB's, of writers and of FLUSH TABLES WITH READ LOCK.
    {"BACKUP_DML", intends},
    {"BACKUP_TRANS_DML", intends},
    {"BACKUP_DDL", intends},
    {"BACKUP_COMMIT", intends},
    {"BACKUP_FTWRL1", looks, intends},
    {"BACKUP_FTWRL2", looks, intends},
});

bool conflict(const MetadataLock& left, const MetadataLock& right) {
    if (left.connection == right.connection || left.object != right.object)
        return false;
    const auto* one = std::ranges::find(lock_modes, left.type, &LockMode::type);
    const auto* other = std::ranges::find(lock_modes, right.type, &LockMode::type);
    return one != lock_modes.end() && other != lock_modes.end() &&
           ((one->does & other->forbids) != 0 || (other->does & one->forbids) != 0);
}

} // namespace

std::vector<WaitEdge> metadata_waits(std::span<const MetadataLock> locks) {
    std::vector<WaitEdge> edges;
    for (const auto& wanted : locks) {
        if (wanted.granted)
            continue;
        const auto known = edges.size();
        for (const bool granted : {true, false}) {
            if (edges.size() > known)
                break;
            for (const auto& other : locks) {
                if (other.granted == granted && conflict(wanted, other))
                    edges.push_back({wanted.connection, other.connection});
            }
        }
    }
    return edges;
}

LockChain follow_waits(std::uint64_t waiter, std::span<const WaitEdge> edges) {
    LockChain chain;
    std::set seen{waiter};
    for (std::vector open{waiter}; !open.empty();) {
        const auto current = open.back();
        open.pop_back();
        bool waits = false;
        for (const auto& edge : edges) {
            if (edge.waiter != current)
                continue;
            waits = true;
            if (seen.insert(edge.holder).second)
                open.push_back(edge.holder);
        }
        if (current != waiter)
            (waits ? chain.between : chain.roots).push_back(current);
    }
    std::ranges::sort(chain.roots);
    std::ranges::sort(chain.between);
    return chain;
}

std::string_view awaited_lock(std::string_view state) {
    constexpr std::string_view waiting = "Waiting for ";
    const bool waits =
        state.starts_with(waiting) && (state.ends_with(" lock") || state.ends_with("table flush"));
    return waits ? state.substr(waiting.size()) : std::string_view();
}

} // namespace relaylens::replication
