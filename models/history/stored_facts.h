#pragma once

#include "models/findings/catalogue.h"

// Findings and diagnoses as the JSON of the `facts` columns. All that a server said is masked on the way in.
namespace relaylens::history {

std::string facts_text(const replication::FindingDetails& details);
std::string facts_text(const replication::Diagnosis& diagnosis);

/// False for no text, and for facts that only a later version knows. Repairs come without a status.
bool parse_facts(const std::string& text, replication::FindingDetails& details);
bool parse_facts(const std::string& text, replication::Diagnosis& diagnosis);

} // namespace relaylens::history
