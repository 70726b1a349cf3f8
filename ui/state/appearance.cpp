#include "ui/state/appearance.h"

#include "models/base/text.h"
#include "models/topology/graph.h"
#include "models/topology/progress.h"
#include "models/topology/wording.h"
#include "ui/state/server_actions.h"
#include "ui/theme/messages.h"
#include "ui/theme/text.h"

#include <cmath>

namespace relaylens::state {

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

Phrase state_of(const ViewState& view_state, const Server& server) {
    const Tone findings = tone_of(view_state.severity(server).value_or(replication::Severity::Advice));
    switch (server.contact) {
    case Contact::Connecting:
        return {view_state.past() ? ViewState::tr("no data") : ViewState::tr("connecting…"), Tone::Muted};
    case Contact::Unreachable: return {ViewState::tr("unreachable"), std::max(findings, Tone::Warning)};
    case Contact::LoginRefused: return {ViewState::tr("login refused"), Tone::Bad};
    case Contact::Seen: return {ViewState::tr("not connected"), Tone::Muted};
    case Contact::Reader: return {ViewState::tr("binlog reader"), Tone::Muted};
    case Contact::Connected: break;
    }
    const Tone tone = std::max(tone_of(server.health), findings);
    if (server.health == Health::Error) {
        const auto& status = worst_channel(server)->status;
        if (const unsigned code =
                status.applier_error.code ? status.applier_error.code : status.receiver_error.code)
            return {ViewState::tr("error %1").arg(code), tone};
    }
    if (server.health <= Health::InSync && is_alarming(findings))
        return {has_errant(server) ? ViewState::tr("errant") : ViewState::tr("see findings"), tone};
    return {qt(name_of(server.health)), tone};
}

Phrase headline_of(const ViewState& view_state, const Server& server) {
    if (server.contact == Contact::Seen && !view_state.past())
        return {ViewState::tr("Connect…"), Tone::Accent};
    if (server.contact == Contact::LoginRefused && !view_state.past())
        return {caption_of(actions_for(view_state, server).front()), Tone::Accent};
    if (!replication::is_answering(server))
        return {server.last_answer
                    ? ViewState::tr("silent for %1")
                          .arg(qt(format_duration(view_state.snapshot().time - *server.last_answer)))
                    : QString(),
                Tone::Muted};
    const auto* channel = worst_channel(server);
    if (!channel)
        return {rate_of(server)};
    if (!best_reading(channel->lag))
        return {ViewState::tr("lag unknown"), Tone::Muted};
    const Tone tone = tone_of(channel->health);
    return {qt(describe(channel->lag)), is_alarming(tone) ? tone : Tone::Normal};
}

QString traits_of(const ViewState& view_state, const Server& server) {
    if (!server.status) {
        const Server* witness = view_state.find(server.seen_by);
        return witness ? ViewState::tr("seen by %1").arg(qt(witness->name))
                       : qt(server.address == server.name ? "" : server.address);
    }
    const auto& settings = *server.status->settings;
    QStringList traits{
        (qt(settings.dialect.label) + u' ' + qt(settings.version).section(u'.', 0, 1)).trimmed()};
    if (const auto* channel = worst_channel(server)) {
        if (channel->status.configured_delay > Duration::zero())
            traits.append(
                ViewState::tr("delayed %1").arg(qt(format_duration(channel->status.configured_delay))));
        if (!channel->status.filters.empty())
            traits.append(ViewState::tr("filtered"));
    }
    traits.append(settings.log_bin ? qt(settings.binlog_format) : ViewState::tr("no binlog"));
    if (settings.gtid_mode == "ON")
        traits.append(u"GTID"_s);
    traits.append(server.status->read_only ? ViewState::tr("read-only") : ViewState::tr("writable"));
    return traits.join(u" · "_s);
}

QString rate_of(const Server& server) {
    if (!server.transactions_per_second)
        return {};
    return ViewState::tr("%1 trx/s").arg(qt(format_count(std::llround(*server.transactions_per_second))));
}

QString source_name(const ViewState& view_state, const replication::Channel& channel) {
    if (const auto link = traits_of(channel.kind); !link.reads_binlog)
        return ViewState::tr("its %1").arg(qt(link.name));
    const Server* source = view_state.find(channel.source);
    return qt(source ? source->name : source_address(channel.status));
}

QString origin_name(const ViewState& view_state, const gtid::Origin& origin) {
    const auto known = view_state.names().find(origin.uuid);
    const QString uuid = qt(origin.uuid.text());
    // Servers made on one host at one time differ only in the first part.
    const QString name =
        known == view_state.names().end() ? uuid.first(8) + u'…' + uuid.last(4) : qt(known->second);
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

QString named_gtids(const ViewState& view_state, const gtid::GtidSet& set) {
    constexpr std::size_t most = 8;
    QStringList parts;
    for (const auto& entry : set.entries() | std::views::take(most))
        parts.append(origin_name(view_state, entry.origin) + u':' + interval_text(entry.intervals));
    if (set.entries().size() > most)
        parts.append(u"…"_s);
    return parts.join(u", "_s);
}

QString clock_time(const ViewState& view_state, WallTime time) {
    const bool today =
        format_time(time, view_state.zone(), "%F") == format_time(wall_now(), view_state.zone(), "%F");
    return qt(format_time(time, view_state.zone(), today ? "%T %Z" : "%F %T %Z"));
}

} // namespace relaylens::state
