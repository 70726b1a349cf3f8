#pragma once

#include "models/findings/causes/backlog.h"
#include "models/findings/diagnosis.h"

// The diagnoses that a binlog supports, for lag now and for a past spike.
namespace relaylens::replication {

/// For a reason whose first field is the transaction's sketch.
template <typename AReason>
Diagnosis blame(const LoggedTransaction& transaction, auto... more) {
    auto sketch = sketch_of(transaction);
    return diagnosis_of(AReason{sketch, more...}, transaction.id, sketch.tables);
}

/// `table` is the slowest keyless one of `transactions`.
Diagnosis blame_missing_key(std::span<const LoggedTransaction> transactions, const TableWork& table);
/// Rates are in bytes a second.
Diagnosis blame_burst(std::string source, std::span<const LoggedTransaction> transactions, double rate,
                      double usual_rate);

/// Whether writing at `rate` is a burst for a source that usually writes at `usual_rate`.
bool is_burst(double rate, double usual_rate);

} // namespace relaylens::replication
