#pragma once

#include "models/findings/diagnosis.h"
#include "models/history/poll.h"

// Findings and diagnoses as rows, and back. A row has its facts, which we read, and the sentences made from
// those, for whoever queries the file. A row of format 1 or 2 has only the sentences.
namespace relaylens::history {

FindingRow row_of(const replication::Finding& finding);
DiagnosisRow row_of(const replication::Diagnosis& diagnosis);

/// It lacks its server, channel and time. Without the server's `status`, its repair has no SQL.
replication::Finding finding_from(std::string_view code, const FindingRow& row,
                                  std::shared_ptr<const replication::ServerStatus> status = {});
replication::Diagnosis diagnosis_from(const DiagnosisRow& row);

} // namespace relaylens::history
