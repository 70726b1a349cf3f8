#include "ui/board/board.h"

#include <cstring>

namespace relaylens::board {

void Board::show(std::shared_ptr<const replication::Snapshot> snapshot) {
    snapshot_ = std::move(snapshot);
    auto previous = std::exchange(entries_, {});
    servers_.clear();
    names_.clear();
    for (const auto& server : snapshot_->servers) {
        auto& entry = entries_[server.key] = {&server, std::move(previous[server.key].trend)};
        entry.trend.add(snapshot_->time, server);
        if (server.alias_of)
            continue;
        servers_.push_back(&server);
        if (server.uuid)
            names_.emplace(*server.uuid, server.name);
    }
    std::ranges::stable_sort(servers_, [](const Server* left, const Server* right) {
        return ::strverscmp(left->name.c_str(), right->name.c_str()) < 0;
    });
    for (const auto& finding : snapshot_->findings) {
        auto& severity = entries_.at(finding.server).severity;
        if (!finding.muted)
            severity = std::max(severity, std::optional(finding.severity));
    }
    choose_selection();
    Q_EMIT changed();
}

void Board::choose_selection() {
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

const Server* Board::find(std::optional<ServerKey> key) const {
    const auto found = key ? entries_.find(*key) : entries_.end();
    return found == entries_.end() ? nullptr : found->second.server;
}

void Board::select(ServerKey key) {
    selected_by_user_ = true;
    if (std::exchange(selected_, key) != key)
        Q_EMIT changed();
}

void Board::set_zone(Zone zone) {
    zone_ = zone;
    Q_EMIT changed();
}

} // namespace relaylens::board
