#include "models/findings/rules/rules.h"
#include "models/topology/error_text.h"
#include "models/topology/health.h"
#include "models/topology/variables.h"
#include "models/topology/wording.h"

#include <algorithm>

namespace relaylens::replication {
namespace {

using namespace std::chrono_literals;

class ChannelRules {
public:
    ChannelRules(const Server& replica, const Channel& channel, const RuleContext& context,
                 PendingFindings& found)
        : replica_(replica), channel_(channel), status_(channel.status), context_(context),
          source_(*context.graph.source_of(channel)), found_(found) {}

    void apply() {
        if (!needs_purged_logs())
            watch_expiry();
        watch_receiver();
        watch_applier();
    }

private:
    Finding& report(auto fact, RepairSteps repair = {}, Duration patience = {}) {
        return found_
            .emplace_back(finding_on(replica_, channel_, std::move(fact), std::move(repair)), patience)
            .finding;
    }

    bool needs_purged_logs() {
        const bool refused = status_.receiver == ThreadState::Error &&
                             classify(status_.receiver_error) == ReceiverFault::Purged;
        gtid::GtidSet gone;
        bool file_gone = false;
        if (is_answering(source_) && status_.auto_position) {
            gone = source_.status->purged - replica_.status->executed - status_.retrieved;
        } else if (is_answering(source_) && !status_.received.file.empty()) {
            const auto& files = source_.status->settings->binlogs;
            file_gone = !files.empty() && status_.received < LogPosition{files.front().name, 0};
        }
        // A running receiver holds its file against a purge. But GTIDs that were added to gtid_purged, as by
        // loading a dump, were never in a file.
        const bool running = status_.receiver == ThreadState::Running;
        if (!refused && gone.empty() && (running || !file_gone))
            return false;
        fact::BinlogsPurged purged{source_.name, gone.count()};
        if (refused)
            purged.refusal = receiver_fault(status_);
        if (file_gone) {
            purged.needed_file = status_.received.file;
            purged.oldest_file = source_.status->settings->binlogs.front().name;
        }
        report(std::move(purged), {}, running ? stall_time : 0s).gtids = gone.text();
        return true;
    }

    void watch_expiry() {
        if (!channel_.binlogs_expire_in)
            return;
        const auto retention = *source_.status->settings->binlog_retention;
        if (*channel_.binlogs_expire_in > std::min<Duration>(retention / 2, 24h))
            return;
        const auto& source = *source_.status->settings;
        const auto longer = std::chrono::ceil<std::chrono::days>(retention) + std::chrono::days(3);
        const bool in_days = !source.dialect.has_expire_logs_seconds ||
                             (!source.dialect.expire_logs_days_is_alias &&
                              value_of(source, "expire_logs_days").value_or("0") != "0");
        const auto keep_longer =
            in_days ? step::SetVariable{"expire_logs_days", std::to_string(longer.count())}
                    : step::SetVariable{"binlog_expire_logs_seconds",
                                        std::to_string(std::chrono::seconds(longer).count())};
        report(fact::BinlogsExpiring{source_.name, *channel_.binlogs_expire_in, retention},
               {step::Remark{"On the source:"}, keep_longer});
    }

    void watch_receiver() {
        const step::StartReplica start{status_.name, Threads::Receiver};
        if (status_.receiver == ThreadState::Stopped)
            report(fact::ReceiverStopped(), {start});
        else if (status_.receiver != ThreadState::Running)
            watch_failing_receiver();
        else if (channel_.starved_for >= stall_time)
            report(fact::ReceiverStalled{source_.name, *channel_.starved_for, status_.received,
                                         source_.status->binlog_end},
                   {step::StopReplica{status_.name, Threads::Receiver}, start});
    }

    bool already_suspected(Code code, const Server& server) const {
        return std::ranges::any_of(found_, [&](const PendingFinding& other) {
            return other.finding.code == code && other.finding.server == server.key &&
                   !context_.is_muted(other.finding);
        });
    }

    /// The rule for clusters names both servers, and so says it better.
    template <typename Duplicate>
    void report_duplicate() {
        const auto is_named = [&](const Server* server) {
            return already_suspected(Duplicate::code, *server);
        };
        if (!is_named(&source_) && std::ranges::none_of(context_.graph.replicas_of(source_), is_named))
            report(Duplicate{{.refusal = receiver_fault(status_)}});
    }

    void watch_failing_receiver() {
        const auto fault = receiver_fault(status_);
        const auto kind = fault.error == 0 ? ReceiverFault::CannotConnect : classify(status_.receiver_error);
        if (kind == ReceiverFault::Purged || already_suspected(fact::SourceDown::code, source_))
            return;
        if (kind == ReceiverFault::DuplicateId) {
            report_duplicate<fact::DuplicateServerId>();
        } else if (kind == ReceiverFault::DuplicateUuid) {
            report_duplicate<fact::DuplicateServerUuid>();
        } else if (kind != ReceiverFault::AheadOfSource) {
            // Every receiver is connecting for a moment when it starts.
            report(
                fact::ReceiverError{kind, fault, source_.name, source_address(status_), status_.source_user},
                {}, fault.error == 0 ? stall_time : 0s);
        } else if (replica_.lost_by_source.empty()) {
            report(fact::SourceLostTransactions{.source = source_.name, .refusal = fault});
        }
    }

    void watch_applier() {
        const step::StartReplica start{status_.name, Threads::Applier};
        if (status_.applier == ThreadState::Stopped) {
            report(fact::ApplierStopped(), {start});
        } else if (status_.applier == ThreadState::Error) {
            const auto fault = applier_fault(status_, *replica_.status);
            // Which rows to restore takes the source's binlog, and history must not hold them.
            const step::Remark first{
                "First restore the rows: Show the row, or relaylens why, gives the SQL."};
            const bool is_about_rows = fault.code == duplicate_key_error || fault.code == missing_row_error;
            auto& finding =
                report(fact::ApplierError{{fault.code, {fault.message}}, fault.table, fault.index},
                       is_about_rows ? RepairSteps{first, start} : RepairSteps());
            finding.gtids = fault.gtid;
            if (!fault.table.empty())
                finding.tables = {fault.table};
        }
    }

    const Server& replica_;
    const Channel& channel_;
    const ChannelStatus& status_;
    const RuleContext& context_;
    const Server& source_;

    PendingFindings& found_;
};

} // namespace

void suspect_channels(const RuleContext& context, PendingFindings& found) {
    for (const auto& server : context.servers) {
        for (const auto& channel : server.channels) {
            if (is_examined(server) && traits_of(channel.kind).has_replica_status)
                ChannelRules(server, channel, context, found).apply();
        }
    }
}

} // namespace relaylens::replication
