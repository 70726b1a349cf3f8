#include "models/base/text.h"
#include "models/dialect/repair/repair_sql.h"
#include "models/findings/rules/rules.h"
#include "models/topology/error_text.h"
#include "models/topology/health.h"
#include "models/topology/variables.h"
#include "models/topology/wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

namespace relaylens::replication {
namespace {

using namespace std::chrono_literals;

class ChannelRules {
public:
    ChannelRules(const Server& replica, const Channel& channel, const RuleContext& context,
                 PendingFindings& found)
        : replica_(replica), channel_(channel), status_(channel.status), context_(context),
          source_(*context.graph.source_of(channel)), name_(channel_name(replica, channel)), found_(found) {}

    void apply() {
        if (!needs_purged_logs())
            watch_expiry();
        watch_receiver();
        watch_applier();
    }

private:
    Finding& report(std::string code, std::string summary, Duration patience = {}) {
        found_.push_back(
            {{std::move(code), Severity::Critical, replica_.key, status_.name, std::move(summary)},
             patience});
        return found_.back().finding;
    }

    static std::string quoted(const ThreadError& error) {
        return fmt::format("Error {}: {}", error.code, error.message);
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
        auto& finding = report(
            "binlogs-purged",
            fmt::format("{} needs {} that {} has purged.", name_,
                        gone.empty() ? "binlogs" : format_count(gone.count(), "transaction"), source_.name),
            running ? stall_time : 0s);
        finding.gtids = gone.text();
        if (refused)
            finding.evidence.push_back(quoted(status_.receiver_error));
        if (file_gone)
            finding.evidence.push_back(fmt::format("It needs {}, and the oldest binlog is {}.",
                                                   status_.received.file,
                                                   source_.status->settings->binlogs.front().name));
        finding.evidence.emplace_back(
            "Point it at a server that still has them, or rebuild it from a fresh backup.");
        return true;
    }

    void watch_expiry() {
        if (!channel_.binlogs_expire_in)
            return;
        const auto retention = *source_.status->settings->binlog_retention;
        if (*channel_.binlogs_expire_in > std::min<Duration>(retention / 2, 24h))
            return;
        const auto left = *channel_.binlogs_expire_in;
        auto& finding =
            report("binlogs-expiring",
                   fmt::format("Binlogs that {} has not received can expire on {} {}.", name_, source_.name,
                               left > 0s ? "in " + format_duration(left) : "at its next rotation"));
        finding.severity = Severity::Warning;
        finding.evidence = {
            fmt::format("{} keeps binlogs for {}.", source_.name, format_duration(retention))};
        const auto& source = *source_.status->settings;
        const auto longer = std::chrono::ceil<std::chrono::days>(retention) + std::chrono::days(3);
        const bool in_days = !source.dialect.has_expire_logs_seconds ||
                             (!source.dialect.expire_logs_days_is_alias &&
                              value_of(source, "expire_logs_days").value_or("0") != "0");
        finding.repair_sql =
            in_days ? fmt::format("-- On the source:\nSET GLOBAL expire_logs_days = {};", longer.count())
                    : fmt::format("-- On the source:\nSET GLOBAL binlog_expire_logs_seconds = {};",
                                  std::chrono::seconds(longer).count());
    }

    void watch_receiver() {
        if (status_.receiver == ThreadState::Stopped) {
            report("receiver-stopped", fmt::format("The receiver of {} is stopped, with no error.", name_))
                .repair_sql = start_replica_sql(*replica_.status, status_.name, "IO_THREAD");
        } else if (status_.receiver != ThreadState::Running) {
            watch_failing_receiver();
        } else if (channel_.starved_for >= stall_time) {
            auto& finding = report("receiver-stalled",
                                   fmt::format("{} has moved on, but nothing has reached {} for {}.",
                                               source_.name, name_, format_duration(*channel_.starved_for)));
            finding.evidence = {
                fmt::format("It has received up to {}; the source is at {}.", status_.received.text(),
                            source_.status->binlog_end.text()),
                "Its receiver still says that it is running. Check the network between the two."};
            finding.repair_sql = stop_replica_sql(*replica_.status, status_.name, "IO_THREAD") + '\n' +
                                 start_replica_sql(*replica_.status, status_.name, "IO_THREAD");
        }
    }

    bool already_suspected(std::string_view code, const Server* server) const {
        return std::ranges::any_of(found_, [&](const PendingFinding& other) {
            return other.finding.code == code && other.finding.server == server->key &&
                   !context_.is_muted(other.finding);
        });
    }

    void watch_failing_receiver() {
        const auto& error = status_.receiver_error;
        const auto fault = error.code == 0 ? ReceiverFault::CannotConnect : classify(error);
        if (fault == ReceiverFault::Purged || already_suspected("source-down", &source_))
            return;
        const auto [code, summary] = word_fault(fault);
        // The rule for clusters names both servers, and so says it better.
        const auto is_named = std::bind_front(&ChannelRules::already_suspected, this, code);
        if (code.starts_with("duplicate") &&
            (is_named(&source_) || std::ranges::any_of(context_.graph.replicas_of(source_), is_named)))
            return;
        if (fault == ReceiverFault::AheadOfSource && !replica_.lost_by_source.empty())
            return;
        // Every receiver is connecting for a moment when it starts.
        auto& finding = report(code, summary, error.code == 0 ? stall_time : 0s);
        finding.evidence = {error.code == 0 ? status_.receiver_activity : quoted(error)};
    }

    std::pair<std::string, std::string> word_fault(ReceiverFault fault) const {
        switch (fault) {
        case ReceiverFault::CannotConnect:
            return {"receiver-error",
                    fmt::format("{} cannot connect to its source at {}.", name_, source_address(status_))};
        case ReceiverFault::LoginRefused:
            return {"receiver-error", fmt::format("{} refuses the login of {} as {}.", source_.name, name_,
                                                  status_.source_user)};
        case ReceiverFault::DuplicateId:
            return {"duplicate-server-id",
                    fmt::format("{} shares its server_id with its source or a sibling.", name_)};
        case ReceiverFault::DuplicateUuid:
            return {"duplicate-server-uuid",
                    fmt::format("{} shares its server_uuid with its source or a sibling.", name_)};
        case ReceiverFault::AheadOfSource:
            return {"source-lost-transactions",
                    fmt::format("{} has transactions that its source {} lacks.", name_, source_.name)};
        default:
            return {"receiver-error", fmt::format("The receiver of {} failed with error {}.", name_,
                                                  status_.receiver_error.code)};
        }
    }

    static std::string word_fault(const ApplierFault& fault) {
        const auto in_table = fault.table.empty() ? "" : " in " + fault.table;
        switch (fault.code) {
        case duplicate_key_error:
            return fmt::format("a duplicate {}{}", fault.index.empty() ? "key" : "of key " + fault.index,
                               in_table);
        case missing_row_error: return "a missing row" + in_table;
        case 1146: return fault.table.empty() ? "a missing table" : "the missing table " + fault.table;
        default: return fmt::format("error {}{}", fault.code, in_table);
        }
    }

    void watch_applier() {
        const auto start = start_replica_sql(*replica_.status, status_.name, "SQL_THREAD");
        if (status_.applier == ThreadState::Stopped) {
            report("applier-stopped", fmt::format("The applier of {} is stopped, with no error.", name_))
                .repair_sql = start;
        } else if (status_.applier == ThreadState::Error) {
            const auto fault = applier_fault(status_, *replica_.status);
            auto& finding = report("applier-error",
                                   fmt::format("The applier of {} stopped on {}.", name_, word_fault(fault)));
            finding.gtids = fault.gtid;
            finding.evidence = {
                quoted({fault.code, fault.message}),
                "Skipping the transaction would drop all of its rows, not only the one that failed."};
            if (!fault.table.empty())
                finding.tables = {fault.table};
            if (fault.code == duplicate_key_error || fault.code == missing_row_error)
                finding.repair_sql =
                    "-- First restore the rows: Show the row, or relaylens why, gives the SQL.\n" + start;
        }
    }

    const Server& replica_;
    const Channel& channel_;
    const ChannelStatus& status_;
    const RuleContext& context_;
    const Server& source_;
    std::string name_;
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
