#include "models/topology/error_text.h"

#include "models/base/text.h"
#include "models/topology/progress.h"

#include <algorithm>

namespace relaylens::replication {
namespace {

std::string_view between(std::string_view text, std::string_view before, std::string_view after) {
    const auto start = text.find(before);
    if (start == std::string_view::npos)
        return {};
    text.remove_prefix(start + before.size());
    return text.substr(0, text.find(after));
}

std::optional<std::uint64_t> event_end_in(std::string_view head) {
    constexpr std::string_view end_label = "end_log_pos ";
    const auto label = head.rfind(end_label);
    if (label == std::string_view::npos)
        return std::nullopt;
    const auto rest = head.substr(label + end_label.size());
    return parse_number<std::uint64_t>(rest.substr(0, rest.find_first_not_of("0123456789")));
}

/// Several workers can fail at once, and the status quotes the last to do so. The skip counter discards
/// whichever transaction comes first in the log, so that one must be shown.
const Worker* first_failed_without_gtid(const ChannelStatus& channel) {
    const Worker* first = nullptr;
    LogPosition earliest;
    for (const auto& worker : channel.workers) {
        const auto place = between(worker.error.message, "failed executing transaction '", ";");
        const LogPosition position{std::string(between(place, " log ", ",")),
                                   event_end_in(place).value_or(0)};
        if (position.offset > 0 && (!first || position < earliest)) {
            first = &worker;
            earliest = position;
        }
    }
    return first;
}

/// Servers do not escape names, so one ends at the first of `ends` that the text has, the surest first.
std::string_view name_between(std::string_view text, std::string_view before,
                              std::initializer_list<std::string_view> ends) {
    const auto* end = std::ranges::find_if(ends, [&](std::string_view each) { return text.contains(each); });
    return between(text, before, end == ends.end() ? *std::prev(end) : *end);
}

/// MariaDB does not name it. With one domain it is the next, whoever wrote it.
std::string next_mariadb_gtid(const ChannelStatus& channel, const ServerStatus& replica) {
    std::vector<gtid::MariadbGtid> candidates;
    for (const auto& received : channel.mariadb_retrieved.gtids()) {
        if (const auto applied = replica.mariadb_replicated.sequence_in(received.domain);
            applied < received.sequence)
            candidates.push_back({received.domain, received.server_id, applied + 1});
    }
    return candidates.size() == 1 ? candidates.front().text() : "";
}

} // namespace

ReceiverFault classify(const ThreadError& receiver_error) {
    const auto text = lowercase(receiver_error.message);
    const auto says = [&](std::initializer_list<std::string_view> phrases) {
        return std::ranges::any_of(phrases, [&](std::string_view phrase) { return text.contains(phrase); });
    };
    const auto code_is = [&](std::initializer_list<unsigned> codes) {
        return std::ranges::contains(codes, receiver_error.code);
    };
    constexpr unsigned mariadb_same_id = 4052;
    if (code_is({mariadb_same_id}) || says({"equal mysql server ids", "equal mariadb server ids"}))
        return ReceiverFault::DuplicateId;
    if (says({"equal mysql server uuids", "same server_uuid"}))
        return ReceiverFault::DuplicateUuid;
    if (says({"purged", "could not find first log file name", "could not find gtid state requested"}))
        return ReceiverFault::Purged;
    if (says({"has more gtids than", "which is not in the master's binlog"}))
        return ReceiverFault::AheadOfSource;
    if (code_is({1045, 1130, 1227, 1524, 1862, 2059, 2061, 3118, 3159, 3955, 4151}) ||
        says({"access denied"}))
        return ReceiverFault::LoginRefused;
    if (code_is({2002, 2003, 2005, 2006, 2013}))
        return ReceiverFault::CannotConnect;
    return ReceiverFault::Other;
}

ApplierFault applier_fault(const ChannelStatus& channel, const ServerStatus& replica) {
    ApplierFault fault{channel.applier_error.code, channel.applier_error.message};
    fault.gtid = between(fault.message, "failed executing transaction '", "'");
    if (!fault.gtid.contains(':'))
        fault.gtid.clear(); // Without GTIDs it says "ANONYMOUS".
    // Workers that only gave up waiting for the failed one report errors of their own.
    for (const auto& worker : channel.workers) {
        if (worker.error.code == fault.code && (fault.gtid.empty() || fault.gtid == worker.gtid)) {
            fault.message = worker.error.message;
            fault.gtid = worker.gtid;
            break;
        }
    }
    // A GTID that the replica has made up names nothing on the source, and is made up anew at each attempt.
    if (channel.assigns_gtids)
        fault.gtid.clear();
    if (const auto* first = fault.gtid.contains(':') ? nullptr : first_failed_without_gtid(channel))
        fault = {first->error.code, first->error.message};
    if (has_gtid_domains(replica))
        fault.gtid = next_mariadb_gtid(channel, replica);
    else if (!fault.gtid.contains(':'))
        fault.gtid.clear();

    // The text of a failed statement could hold any of these phrases.
    const auto head = std::string_view(fault.message).substr(0, fault.message.find("' on query."));
    const auto before_values = head.substr(0, head.find("Duplicate entry '"));
    fault.table =
        before_values.contains(" event on table ")
            ? name_between(head, " event on table ", {"; Duplicate entry '", "; Can't find record in '", ";"})
            : "";
    if (fault.table.empty())
        fault.table = between(before_values, "Table '", "' doesn't exist");
    if (const auto key = head.rfind("' for key '"); key != std::string_view::npos) {
        fault.index = name_between(head.substr(key), "' for key '", {"', Error_code: ", "'"});
        fault.entry = between(head.substr(0, key), "Duplicate entry '", "' for key '");
    }
    fault.event_end = event_end_in(head);
    if (const auto before = head.substr(0, head.rfind(", end_log_pos ")); fault.event_end)
        fault.event_file = before.substr(before.rfind(' ') + 1);
    return fault;
}

} // namespace relaylens::replication
