#pragma once

#include "models/findings/diagnosis.h"

// Findings, causes and repairs in words, for the window, the terminal, reports and history alike.
namespace relaylens::report {

struct Words {
    std::string summary;               ///< It quotes no row values.
    std::vector<std::string> evidence; ///< May quote errors and statements, and so row values.
};

Words words_of(const replication::Finding& finding);
Words words_of(const replication::Diagnosis& diagnosis);

/// "A lock on the replica"
std::string_view title_of(replication::Cause cause);
std::string title_of(const replication::Repair& repair);
/// May be empty.
std::string consequence_of(const replication::Repair& repair);

/// "Error 1062: Duplicate entry …"
std::string describe(const replication::ThreadFault& fault);
/// Sentences that were stored as such.
Words stored_words(const std::string& summary, const std::vector<replication::ServerText>& evidence);

} // namespace relaylens::report
