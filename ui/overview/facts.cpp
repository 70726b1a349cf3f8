#include "ui/overview/facts.h"

#include "models/base/text.h"
#include "models/topology/graph.h"
#include "models/topology/progress.h"
#include "models/topology/wording.h"
#include "ui/theme/text.h"

#include <QCoreApplication>

namespace relaylens::overview {
namespace {

using namespace Qt::StringLiterals;
using namespace replication;
using state::Phrase;
using theme::qt;
using theme::Tone;

QString duration_text(Duration duration) {
    return qt(format_duration(duration));
}

class Sheet {
    Q_DECLARE_TR_FUNCTIONS(relaylens::overview::Sheet)

public:
    Sheet(const state::ViewState& view_state, const Server& server)
        : view_state_(view_state), server_(server) {
        if (!server.status) {
            add_claims();
            return;
        }
        if (is_answering(server)) {
            for (const auto& channel : server.channels)
                add_channel(channel);
        }
        add_binlog(*server.status);
        add_server(*server.status);
        if (!is_answering(server) && server.last_answer) {
            for (auto& fact : facts)
                fact.value.tone = Tone::Muted;
            facts.insert(facts.begin(), {tr("As last seen at"),
                                         {clock_time(view_state, *server.last_answer), Tone::Warning}});
        }
    }

    std::vector<Fact> facts;

private:
    void heading(const QString& text) { facts.push_back({text}); }
    /// Leaves out a fact without a value.
    void add(const QString& label, const QString& value, Tone tone = Tone::Normal) {
        if (!value.isEmpty())
            facts.push_back({label, {value, tone}});
    }
    void add_gtids(const QString& label, const gtid::GtidSet& set, Tone tone = Tone::Normal) {
        facts.push_back(
            {label,
             set.empty() ? Phrase{tr("empty"), Tone::Muted} : Phrase{named_gtids(view_state_, set), tone},
             [&set] { return set.text(); }});
    }

    static QString with_bounds(const Lag& lag) {
        QString text = qt(describe(lag));
        if (!lag.value || !lag.at_least || !lag.at_most)
            return text;
        // A doubt that is too small to change the figure goes unsaid.
        const Duration doubt = std::max(*lag.at_most - *lag.value, *lag.value - *lag.at_least);
        if (doubt >= std::chrono::milliseconds(*lag.value < std::chrono::seconds(1) ? 1 : 50))
            text += *lag.value == Duration::zero() ? tr(", at most %1").arg(duration_text(doubt))
                                                   : u" ± "_s + duration_text(doubt);
        return text;
    }

    void add_backlog(const QString& label, std::optional<std::uint64_t> count, std::optional<Duration> age) {
        if (!count)
            add(label, age ? duration_text(*age) : tr("unknown"), age ? Tone::Normal : Tone::Muted);
        else
            add(label, qt(format_count(*count, "transaction")) +
                           (*count > 0 && age ? u" · "_s + duration_text(*age) : QString()));
    }

    void add_lag(const Channel& channel) {
        const Tone health = state::tone_of(channel.health);
        add(tr("Lag"), with_bounds(channel.lag),
            state::is_alarming(health) ? health
            : channel.lag.value        ? Tone::Normal
                                       : Tone::Muted);
        if (!channel.lag.value)
            add(tr("Why"), qt(channel.lag.why_unknown), Tone::Muted);
        if (const Server* source = view_state_.find(channel.source); source && !source->channels.empty()) {
            add(tr("Behind its source"), with_bounds(channel.hop_lag));
            add_backlog(tr("Behind the origin"), channel.transactions_behind, {});
        }
        add_backlog(tr("Not received"), channel.not_received, channel.receive_lag.value);
        add_backlog(tr("Not applied"), channel.not_applied,
                    channel.not_applied ? channel.hop_lag.value : std::nullopt);
        if (channel.bytes_behind > 0U)
            add(tr("Binlog to go"), qt(format_bytes(*channel.bytes_behind)));
        if (channel.path_delay > Duration::zero())
            add(tr("Configured delay"), channel.path_delay == channel.status.configured_delay
                                            ? duration_text(channel.path_delay)
                                            : tr("%1, of which %2 here")
                                                  .arg(duration_text(channel.path_delay),
                                                       duration_text(channel.status.configured_delay)));
        if (channel.catches_up_in && channel.health != Health::InSync)
            add(tr("Catches up"), channel.catches_up_in == Duration::max()
                                      ? tr("not at this rate")
                                      : tr("in %1").arg(duration_text(*channel.catches_up_in)));
    }

    void add_thread(const QString& label, ThreadState state, const ThreadError& error,
                    const QString& remark) {
        const Tone tone = state == ThreadState::Running ? Tone::Normal : Tone::Bad;
        const QString detail = error.code ? u"%1 %2"_s.arg(error.code).arg(qt(error.message)) : remark;
        add(label, qt(name_of(state)) + (detail.isEmpty() ? QString() : u" · "_s + detail), tone);
    }

    void add_channel(const Channel& channel) {
        const auto& status = channel.status;
        if (server_.channels.size() > 1)
            heading(status.name.empty() ? tr("Default channel") : tr("Channel %1").arg(qt(status.name)));
        add_lag(channel);
        if (!traits_of(channel.kind).has_replica_status)
            return;
        add(u"Seconds_Behind_Source"_s,
            status.seconds_behind_source ? QString::number(*status.seconds_behind_source) : u"NULL"_s);
        add_thread(tr("Receiver"), status.receiver, status.receiver_error,
                   channel.health == Health::Stalled && channel.starved_for
                       ? tr("nothing for %1").arg(duration_text(*channel.starved_for))
                       : QString());
        const auto workers = server_.status->settings->applier_workers;
        add_thread(tr("Applier"), status.applier, status.applier_error,
                   workers > 1 ? qt(format_count(workers, "worker")) : QString());
        add(tr("Source"),
            tr("%1, by %2, %3")
                .arg(source_name(view_state_, channel), status.auto_position ? u"GTID"_s : tr("position"),
                     status.encrypted ? u"TLS"_s : tr("no TLS")));
        if (!status.auto_position && !status.applied.file.empty())
            add(tr("Applied up to"), qt(status.applied.text()));
        add(tr("Filters"), qt(status.filters));
        if (channel.binlogs_expire_in)
            add(tr("Needed binlogs expire"), tr("in %1").arg(duration_text(*channel.binlogs_expire_in)));
    }

    void add_binlog(const ServerStatus& status) {
        const auto& settings = *status.settings;
        if (!facts.empty())
            heading(tr("Binlog"));
        if (is_answering(server_))
            add(tr("Commits"), state::rate_of(server_));
        add(u"log_bin"_s, !settings.log_bin ? tr("OFF: set log_bin and restart it to see its events")
                          : settings.log_replica_updates ? tr("ON, with replica updates")
                                                         : u"ON"_s);
        add(u"binlog_format"_s,
            settings.binlog_format == "STATEMENT"
                ? qt(settings.binlog_format)
                : tr("%1, %2 images")
                      .arg(qt(settings.binlog_format), qt(settings.binlog_row_image).toLower()));
        if (view_state_.past()) {
            if (!view_state_.past()->gtids_time)
                return;
            add(tr("Positions as of"), clock_time(view_state_, *view_state_.past()->gtids_time), Tone::Muted);
        }
        const auto positions = domain_positions(status);
        for (const auto& [variable, position] : positions)
            add(qt(variable), qt(position));
        if (positions.empty()) {
            add(u"gtid_mode"_s, settings.gtid_mode == "ON" ? QString() : qt(settings.gtid_mode));
            add_gtids(u"gtid_executed"_s, status.executed);
            add_gtids(u"gtid_purged"_s, status.purged);
        }
        if (!server_.errant.empty())
            add_gtids(tr("Errant"), server_.errant, Tone::Warning);
        else if (has_errant(server_))
            add(tr("Errant"), qt(errant_gtids(server_)), Tone::Warning);
        if (!status.binlog_end.file.empty())
            add(tr("Position"), qt(status.binlog_end.text()));
        if (!settings.binlogs.empty()) {
            const auto bytes = std::ranges::fold_left(
                settings.binlogs | std::views::transform(&BinlogFile::size), std::uint64_t{}, std::plus());
            add(tr("Files"), tr("%1, %2, kept %3")
                                 .arg(qt(format_count(settings.binlogs.size())), qt(format_bytes(bytes)),
                                      settings.binlog_retention ? duration_text(*settings.binlog_retention)
                                                                : tr("for ever")));
        }
    }

    void add_server(const ServerStatus& status) {
        heading(tr("Server"));
        add(tr("Address"), qt(server_.address));
        add(tr("Version"), qt(status.settings->version));
        add(tr("Writes"), status.super_read_only ? u"super_read_only"_s
                          : status.read_only     ? u"read_only"_s
                                                 : tr("allowed"));
        if (const auto& semisync = status.semisync_source)
            add(tr("Semi-sync"),
                semisync->active ? qt(format_count(semisync->replicas, "replica"))
                                 : tr("fallen back to asynchronous"),
                semisync->active ? Tone::Normal : Tone::Warning);
        for (const auto& member : status.group) {
            if (member.uuid == status.uuid)
                add(tr("Group"), tr("%1, %2 of %3")
                                     .arg(qt(member.state), member.primary ? tr("primary") : tr("secondary"))
                                     .arg(status.group.size()));
        }
        add_identity();
        for (const auto& other : view_state_.snapshot().servers) {
            if (other.alias_of == server_.key)
                add(tr("Also added as"), qt(other.name));
        }
        add(tr("Account"), qt(status.settings->account));
        add(tr("Connection"), qt(status.transport));
        if (!view_state_.past())
            add(tr("Round trip"),
                duration_text(std::chrono::duration_cast<Duration>(status.received - status.sent)));
        for (const auto& grant : status.missing_grants | std::views::values | std::ranges::to<std::set>())
            add(tr("To see more"), qt(grant), Tone::Muted);
    }

    void add_identity() {
        add(u"server_id"_s, server_.server_id ? QString::number(server_.server_id) : QString());
        add(u"server_uuid"_s, server_.uuid ? qt(server_.uuid->text()) : QString());
    }

    void add_claims() {
        add(is_monitored(server_) ? tr("Address") : tr("Claimed address"), qt(server_.address));
        if (const Server* witness = view_state_.find(server_.seen_by))
            add(tr("Seen by"), qt(witness->name));
        add_identity();
    }

    const state::ViewState& view_state_;
    const Server& server_;
};

} // namespace

std::vector<Fact> facts_about(const state::ViewState& view_state, const Server& server) {
    return Sheet(view_state, server).facts;
}

} // namespace relaylens::overview
