#pragma once

#include "models/findings/causes/backlog.h"
#include "models/findings/diagnosis.h"

// The diagnoses that a binlog supports, worded alike for lag now and for a past spike.
namespace relaylens::replication {

/// `applying` begins the sentence, as in "It is applying".
Diagnosis blame_size(std::string_view applying, const LoggedTransaction& transaction);
Diagnosis blame_ddl(std::string_view applying, const LoggedTransaction& transaction);
/// `table` is the slowest keyless one of `transactions`.
Diagnosis blame_missing_key(std::string_view applying, std::span<const LoggedTransaction> transactions,
                            const TableWork& table);
/// Rates are in bytes a second.
Diagnosis blame_burst(std::string_view source, std::span<const LoggedTransaction> transactions, double rate,
                      double usual_rate);
/// No cause: only what the transaction is.
Diagnosis blame_nothing(std::string summary, const LoggedTransaction& transaction);

/// Whether writing at `rate` is a burst for a source that usually writes at `usual_rate`.
bool is_burst(double rate, double usual_rate);

} // namespace relaylens::replication
