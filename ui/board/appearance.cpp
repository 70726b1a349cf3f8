#include "ui/board/appearance.h"

#include "models/base/text.h"
#include "models/replication/graph.h"
#include "models/replication/wording.h"
#include "ui/board/server_actions.h"
#include "ui/theme/messages.h"
#include "ui/theme/text.h"

#include <cmath>

namespace relaylens::board {

using namespace Qt::StringLiterals;
using replication::Contact;
using replication::Health;
using theme::qt;
using theme::Tone;

QString Phrase::with_sign() const {
    return tone == Tone::Muted ? text : theme::sign(tone) + u' ' + text;
}

Tone tone_of(Health health) {
    switch (health) {
    case Health::Unknown: return Tone::Muted;
    case Health::Source:
    case Health::InSync: return Tone::Good;
    case Health::Lagging: return Tone::Warning;
    default: return Tone::Bad;
    }
}

Tone tone_of(replication::Severity severity) {
    return std::array{Tone::Muted, Tone::Warning, Tone::Bad}[std::to_underlying(severity)];
}

bool is_alarming(Tone tone) {
    return tone == Tone::Warning || tone == Tone::Bad;
}

std::optional<Duration> best_reading(const replication::Lag& lag) {
    return lag.value || lag.at_least <= Duration::zero() ? lag.value : lag.at_least;
}

const replication::Channel* worst_channel(const Server& server) {
    const auto worst = std::ranges::max_element(server.channels, {}, [](const replication::Channel& channel) {
        // Lag that is unknown may be any size.
        return std::pair(channel.health, best_reading(channel.lag).value_or(Duration::max()));
    });
    return worst == server.channels.end() ? nullptr : &*worst;
}

Phrase state_of(const Board& board, const Server& server) {
    const Tone findings = tone_of(board.severity(server).value_or(replication::Severity::Advice));
    switch (server.contact) {
    case Contact::Connecting:
        return {board.past() ? Board::tr("no data") : Board::tr("connecting…"), Tone::Muted};
    case Contact::Unreachable: return {Board::tr("unreachable"), std::max(findings, Tone::Warning)};
    case Contact::LoginRefused: return {Board::tr("login refused"), Tone::Bad};
    case Contact::Seen: return {Board::tr("not connected"), Tone::Muted};
    case Contact::Reader: return {Board::tr("binlog reader"), Tone::Muted};
    case Contact::Connected: break;
    }
    const Tone tone = std::max(tone_of(server.health), findings);
    if (server.health == Health::Error) {
        const auto& status = worst_channel(server)->status;
        if (const unsigned code =
                status.applier_error.code ? status.applier_error.code : status.receiver_error.code)
            return {Board::tr("error %1").arg(code), tone};
    }
    if (server.health <= Health::InSync && is_alarming(findings))
        return {server.errant.empty() && server.mariadb_errant.empty() ? Board::tr("see findings")
                                                                       : Board::tr("errant"),
                tone};
    return {qt(name_of(server.health)), tone};
}

Phrase headline_of(const Board& board, const Server& server) {
    if (server.contact == Contact::Seen && !board.past())
        return {Board::tr("Connect…"), Tone::Accent};
    if (server.contact == Contact::LoginRefused && !board.past())
        return {caption_of(actions_for(board, server).front()), Tone::Accent};
    if (!replication::is_answering(server))
        return {server.last_answer
                    ? Board::tr("silent for %1")
                          .arg(qt(format_duration(board.snapshot().time - *server.last_answer)))
                    : QString(),
                Tone::Muted};
    const auto* channel = worst_channel(server);
    if (!channel)
        return {rate_of(server)};
    if (!best_reading(channel->lag))
        return {Board::tr("lag unknown"), Tone::Muted};
    const Tone tone = tone_of(channel->health);
    return {qt(describe(channel->lag)), is_alarming(tone) ? tone : Tone::Normal};
}

QString traits_of(const Board& board, const Server& server) {
    if (!server.status) {
        const Server* witness = board.find(server.seen_by);
        return witness ? Board::tr("seen by %1").arg(qt(witness->name))
                       : qt(server.address == server.name ? "" : server.address);
    }
    const auto& settings = *server.status->settings;
    QStringList traits{(settings.mariadb ? u"MariaDB "_s : QString()) +
                       qt(settings.version).section(u'.', 0, 1)};
    if (const auto* channel = worst_channel(server)) {
        if (channel->status.configured_delay > Duration::zero())
            traits.append(Board::tr("delayed %1").arg(qt(format_duration(channel->status.configured_delay))));
        if (!channel->status.filters.empty())
            traits.append(Board::tr("filtered"));
    }
    traits.append(settings.log_bin ? qt(settings.binlog_format) : Board::tr("no binlog"));
    if (settings.gtid_mode == "ON")
        traits.append(u"GTID"_s);
    traits.append(server.status->read_only ? Board::tr("read-only") : Board::tr("writable"));
    return traits.join(u" · "_s);
}

QString rate_of(const Server& server) {
    if (!server.transactions_per_second)
        return {};
    return Board::tr("%1 trx/s").arg(qt(format_count(std::llround(*server.transactions_per_second))));
}

QString source_name(const Board& board, const replication::Channel& channel) {
    if (channel.group_applier)
        return Board::tr("its group");
    const Server* source = board.find(channel.source);
    return qt(source ? source->name : source_address(channel.status));
}

QString origin_name(const Board& board, const gtid::Origin& origin) {
    const auto known = board.names().find(origin.uuid);
    const QString uuid = qt(origin.uuid.text());
    // Servers made on one host at one time differ only in the first part.
    const QString name =
        known == board.names().end() ? uuid.first(8) + u'…' + uuid.last(4) : qt(known->second);
    return origin.tag.empty() ? name : name + u':' + qt(origin.tag);
}

QString interval_text(std::span<const gtid::Interval> intervals) {
    constexpr std::size_t most = 6;
    QStringList parts;
    for (const auto& [first, last] : intervals | std::views::take(most))
        parts.append(first == last ? QString::number(first) : u"%1-%2"_s.arg(first).arg(last));
    if (intervals.size() > most)
        parts.append(u"…"_s);
    return parts.join(u':');
}

QString named_gtids(const Board& board, const gtid::GtidSet& set) {
    constexpr std::size_t most = 8;
    QStringList parts;
    for (const auto& entry : set.entries() | std::views::take(most))
        parts.append(origin_name(board, entry.origin) + u':' + interval_text(entry.intervals));
    if (set.entries().size() > most)
        parts.append(u"…"_s);
    return parts.join(u", "_s);
}

QString clock_time(const Board& board, WallTime time) {
    const bool today = format_time(time, board.zone(), "%F") == format_time(wall_now(), board.zone(), "%F");
    return qt(format_time(time, board.zone(), today ? "%T %Z" : "%F %T %Z"));
}

} // namespace relaylens::board
