#include "models/findings/diagnosis.h"

#include <algorithm>
#include <array>
#include <utility>

namespace relaylens::replication {

namespace {

constexpr auto cause_names =
    std::to_array<std::string_view>({"large-transaction", "ddl", "no-primary-key", "lock-wait", "write-burst",
                                     "low-parallelism", "network", "upstream", "stopped"});

} // namespace

std::string_view name_of(Cause cause) {
    return cause_names.at(std::to_underlying(cause));
}

std::optional<Cause> cause_named(std::string_view name) {
    const auto* found = std::ranges::find(cause_names, name);
    if (found == cause_names.end())
        return {};
    return static_cast<Cause>(found - cause_names.begin());
}

bool names_gtid(const Diagnosis& diagnosis) {
    // The name of a binlog ends in a dot and a number.
    return !diagnosis.transaction.empty() && !diagnosis.transaction.contains('.');
}

bool blames_transaction(std::optional<Cause> cause) {
    return cause == Cause::LargeTransaction || cause == Cause::Ddl || cause == Cause::NoPrimaryKey ||
           cause == Cause::LockWait;
}

} // namespace relaylens::replication
