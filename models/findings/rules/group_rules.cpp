#include "models/base/ip_address.h"
#include "models/base/text.h"
#include "models/findings/rules/rules.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace relaylens::replication {
namespace {

using View = std::vector<GroupMember>;

std::string_view state_in(const View& view, const std::optional<gtid::Uuid>& member) {
    const auto found = std::ranges::find(view, member, &GroupMember::uuid);
    return found == view.end() ? std::string_view() : found->state;
}

std::size_t reachable(const View& view) {
    return view.size() - std::ranges::count(view, "UNREACHABLE", &GroupMember::state);
}

/// A member without a majority still calls itself ONLINE, so the quorum has to be counted.
bool has_quorum(const View& view) {
    return reachable(view) * 2 > view.size();
}

Finding no_quorum(const Server& member) {
    const auto& view = member.status->group;
    fact::GroupNoQuorum lost{reachable(view)};
    for (const auto& other : view)
        lost.members.emplace_back(fmt::format("{}:{}", other.host, other.port), other.state);
    return finding_on(member, std::move(lost));
}

void suspect_member(const Server& member, const Server* witness, PendingFindings& found) {
    // A member's own word counts first, unless it is cut off and does not know.
    auto state = is_answering(member) ? state_in(member.status->group, member.uuid) : "";
    if (witness && (state.empty() || state == "ONLINE"))
        state = state_in(witness->status->group, member.uuid);
    else if (state.empty())
        return;
    if (state == "ONLINE")
        return;
    RepairSteps rejoin;
    if (is_answering(member) && witness && (state == "OFFLINE" || state == "ERROR"))
        rejoin = {step::Sql{"STOP GROUP_REPLICATION;\nSTART GROUP_REPLICATION;"}};
    found.push_back(
        {finding_on(member, fact::GroupMemberOffline{std::string(state), member.problem}, rejoin)});
}

/// How many different members its seeds and its own address name, at least. One may be there both by name and
/// by number, or with and without its domain.
std::size_t min_configured_members(const ServerSettings& settings) {
    std::set<std::string> by_name, by_number;
    for (const auto* variable : {"group_replication_group_seeds", "group_replication_local_address"}) {
        const auto addresses = settings.variables.find(variable);
        if (addresses == settings.variables.end())
            continue;
        for (const auto listed : split(addresses->second, ',')) {
            const auto address = lowercase(trimmed(listed));
            const auto colon = address.rfind(':');
            if (colon == address.npos)
                continue;
            const auto host = address.substr(0, colon);
            if (host.starts_with('[') || IpAddress::parse(host))
                by_number.insert(address);
            else
                by_name.insert(host.substr(0, host.find('.')) + address.substr(colon));
        }
    }
    return std::max(by_name.size(), by_number.size());
}

/// Of a member that left before we first looked, only the others' settings tell.
void suspect_unseen_member(const Server& witness, PendingFindings& found) {
    const auto present = witness.status->group.size();
    const auto configured = min_configured_members(*witness.status->settings);
    if (configured > present)
        found.push_back({finding_on(
            witness, fact::GroupMemberOffline{.members = present, .configured_members = configured})});
}

} // namespace

void suspect_groups(const RuleContext& context, PendingFindings& found) {
    std::map<gtid::Uuid, Graph::Servers> groups;
    for (const auto& server : context.servers) {
        if (server.group && !server.alias_of)
            groups[*server.group].push_back(&server);
    }
    for (const auto& [name, members] : groups) {
        const Server* witness = nullptr;
        const Server* stranded = nullptr;
        for (const auto* member : members) {
            if (!is_answering(*member) || state_in(member->status->group, member->uuid) != "ONLINE")
                continue;
            auto& role = has_quorum(member->status->group) ? witness : stranded;
            role = role ? role : member;
        }
        if (stranded && !witness) {
            found.push_back({no_quorum(*stranded)});
            if (!context.is_muted(found.back().finding))
                continue;
        }
        const auto before = found.size();
        for (const auto* member : members)
            suspect_member(*member, witness, found);
        if (witness && found.size() == before)
            suspect_unseen_member(*witness, found);
    }
}

} // namespace relaylens::replication
