#pragma once

#include "models/findings/checks.h"

// A snapshot and its checks, for people and for programs. Each text ends with a line end.
namespace relaylens::report {

std::string status_table(const replication::Snapshot& snapshot, bool colour);
/// One line.
std::string status_json(const replication::Snapshot& snapshot);
/// Prometheus's text format. What is unknown has no sample.
std::string status_metrics(const replication::Snapshot& snapshot);

/// The first line is the verdict, as Nagios shows it.
std::string checks_table(std::span<const replication::Check> checks, bool colour);
std::string checks_json(std::span<const replication::Check> checks);

} // namespace relaylens::report
