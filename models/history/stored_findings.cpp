#include "models/history/stored_findings.h"

#include "models/history/query.h"
#include "models/history/stored_facts.h"
#include "models/history/stored_words.h"
#include "models/report/words/words.h"
#include "models/topology/wording.h"

#include <fmt/ranges.h>

namespace relaylens::history {
namespace {

using namespace replication;

std::string as_lines(const std::vector<std::string>& list) {
    return fmt::to_string(fmt::join(list, "\n"));
}

std::string cause_word(const Diagnosis* diagnosis) {
    return diagnosis && diagnosis->cause ? std::string(name_of(*diagnosis->cause)) : "";
}

template <typename Sentences>
Sentences sentences_in(const auto& row) {
    Sentences sentences{row.summary};
    for (auto& line : lines_of(row.evidence))
        sentences.evidence.emplace_back(std::move(line));
    return sentences;
}

/// Formats 1 and 2 may have ? in place of each literal, which leaves nothing to run, or a KILL of a
/// connection that is another by now.
Repair old_repair(const std::string& sql) {
    const bool masked = (sql.contains('?') || sql.ends_with("…")) && !sql.contains('\'');
    return {masked || sql.empty() || sql.contains("KILL ") ? RepairSteps() : RepairSteps{step::Sql{sql}}};
}

} // namespace

FindingRow row_of(const Finding& finding) {
    FindingRow row{.severity = std::string(name_of(finding.severity)),
                   .cause = cause_word(diagnosis_in(finding)),
                   .muted = finding.muted,
                   .gtids = finding.gtids,
                   .tables = as_lines(finding.tables),
                   .repair_sql = finding.details->repair.sql(),
                   .facts = facts_text(*finding.details)};
    // Made from what is stored, the sentences hold nothing that is masked there.
    auto words = report::words_of(finding_from(finding.code.name, row));
    row.summary = std::move(words.summary);
    row.evidence = as_lines(words.evidence);
    return row;
}

DiagnosisRow row_of(const Diagnosis& diagnosis) {
    DiagnosisRow row{.cause = cause_word(&diagnosis),
                     .culprit = diagnosis.transaction,
                     .tables = as_lines(diagnosis.tables),
                     .repair_sql = diagnosis.repair.sql(),
                     .facts = facts_text(diagnosis)};
    auto words = report::words_of(diagnosis_from(row));
    row.summary = std::move(words.summary);
    row.evidence = as_lines(words.evidence);
    return row;
}

Finding finding_from(std::string_view code, const FindingRow& row,
                     std::shared_ptr<const ServerStatus> status) {
    FindingDetails details;
    if (!parse_facts(row.facts, details))
        details = {.fact = sentences_in<fact::Sentences>(row),
                   .repair = row.facts.empty() ? old_repair(row.repair_sql) : Repair()};
    details.repair.status = std::move(status);
    return {.code = code_named(code),
            .severity = severity_named(row.severity),
            .details = std::make_shared<const FindingDetails>(std::move(details)),
            .gtids = row.gtids,
            .tables = lines_of(row.tables),
            .muted = row.muted};
}

Diagnosis diagnosis_from(const DiagnosisRow& row) {
    if (Diagnosis diagnosis; parse_facts(row.facts, diagnosis))
        return diagnosis;
    return {.reason = sentences_in<reason::Sentences>(row),
            .cause = cause_named(row.cause),
            .transaction = row.culprit,
            .tables = lines_of(row.tables),
            .repair = row.facts.empty() ? old_repair(row.repair_sql) : Repair()};
}

} // namespace relaylens::history
