#include "ui/state/view_state.h"

#include "models/platform/strings.h"

#include <cstring>

namespace relaylens::state {

namespace {

using replication::Snapshot;

/// The monitor counts its keys from 1 and from 2^31; those of servers that only the past has lie between.
constexpr std::uint32_t only_past = 1U << 29;

void adopt_live_keys(Snapshot& past, const Snapshot& live) {
    std::map<std::string_view, ServerKey> by_identity;
    std::map<std::string_view, ServerKey> by_address;
    for (const auto& server : live.servers) {
        if (!server.alias_of)
            server.identity.empty() ? by_address.emplace(server.address, server.key)
                                    : by_identity.emplace(server.identity, server.key);
    }
    std::unordered_map<ServerKey, ServerKey> keys;
    for (const auto& server : past.servers) {
        auto match = by_identity.extract(server.identity);
        if (!match)
            match = by_address.extract(server.address);
        keys[server.key] = match ? match.mapped() : ServerKey{std::to_underlying(server.key) | only_past};
    }
    const auto adopted = [&](ServerKey key) { return keys.at(key); };
    for (auto& server : past.servers) {
        server.key = adopted(server.key);
        server.seen_by = server.seen_by.transform(adopted);
        for (auto& channel : server.channels)
            channel.source = channel.source.transform(adopted);
    }
    for (auto& finding : past.findings)
        finding.server = adopted(finding.server);
}

/// Only who is there and what feeds it.
Snapshot outline_of(const Snapshot& snapshot, WallTime time) {
    Snapshot outline{.time = time, .thresholds = snapshot.thresholds};
    for (const auto& server : snapshot.servers) {
        auto& bare = outline.servers.emplace_back(Server{.key = server.key,
                                                         .identity = server.identity,
                                                         .name = server.name,
                                                         .address = server.address,
                                                         .alias_of = server.alias_of,
                                                         .uuid = server.uuid,
                                                         .group = server.group});
        for (const auto& channel : server.channels)
            bare.channels.push_back({.source = channel.source, .kind = channel.kind});
    }
    return outline;
}

} // namespace

void ViewState::show(std::shared_ptr<const Snapshot> snapshot) {
    live_ = std::move(snapshot);
    auto previous = std::exchange(trends_, {});
    for (const auto& server : live_->servers)
        (trends_[server.key] = std::move(previous[server.key])).add(live_->time, server);
    if (!past_)
        display(live_);
    Q_EMIT polled();
}

void ViewState::show_past(std::optional<Snapshot> snapshot, const Past& past) {
    past_ = past;
    if (snapshot)
        adopt_live_keys(*snapshot, *live_);
    display(std::make_shared<const Snapshot>(snapshot ? std::move(*snapshot)
                                                      : outline_of(*snapshot_, past.time)));
}

void ViewState::return_to_live() {
    past_.reset();
    display(live_);
}

const Trend& ViewState::trend(const Server& server) const {
    static const Trend none;
    return past_ ? none : trends_.at(server.key);
}

void ViewState::display(std::shared_ptr<const Snapshot> snapshot) {
    snapshot_ = std::move(snapshot);
    entries_.clear();
    servers_.clear();
    names_.clear();
    for (const auto& server : snapshot_->servers) {
        entries_[server.key] = {&server};
        if (server.alias_of)
            continue;
        servers_.push_back(&server);
        if (server.uuid)
            names_.emplace(*server.uuid, server.name);
    }
    std::ranges::stable_sort(servers_, [](const Server* left, const Server* right) {
        return natural_less(left->name, right->name);
    });
    for (const auto& finding : snapshot_->findings) {
        auto& severity = entries_.at(finding.server).severity;
        if (!finding.muted)
            severity = std::max(severity, std::optional(finding.severity));
    }
    choose_selection();
    Q_EMIT changed();
}

void ViewState::choose_selection() {
    if (selected() && selected()->alias_of)
        selected_ = selected()->alias_of;
    if (selected() && selected_by_user_)
        return;
    selected_by_user_ = false;
    const auto urgency = [&](const Server* server) {
        return std::tuple(severity(*server), server->status && !server->channels.empty(),
                          server->status != nullptr, server->key == selected_);
    };
    const auto worst = std::ranges::max_element(servers_, {}, urgency);
    selected_ = worst == servers_.end() ? std::nullopt : std::optional((*worst)->key);
}

trace::Logins ViewState::logins() const {
    std::map<ServerKey, std::optional<mysql::ConnectionOptions>> copies;
    for (const auto* shown : {live_.get(), snapshot_.get()}) {
        for (const auto& server : shown->servers)
            copies.emplace(server.key, logins_ ? logins_(server.key) : std::nullopt);
    }
    return [copies = std::move(copies)](ServerKey key) {
        return copies.contains(key) ? copies.at(key) : std::nullopt;
    };
}

const Server* ViewState::find(std::optional<ServerKey> key) const {
    const auto found = key ? entries_.find(*key) : entries_.end();
    return found == entries_.end() ? nullptr : found->second.server;
}

void ViewState::select(std::optional<ServerKey> key) {
    const auto before = selected_;
    selected_by_user_ = key.has_value();
    if (key)
        selected_ = key;
    else
        choose_selection();
    if (selected_ == before)
        return;
    Q_EMIT changed();
    if (key)
        Q_EMIT picked(*key);
}

void ViewState::set_zone(Zone zone) {
    zone_ = zone;
    Q_EMIT changed();
}

} // namespace relaylens::state
