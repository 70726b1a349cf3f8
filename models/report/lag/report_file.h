#pragma once

#include "models/platform/io/files.h"
#include "models/report/lag/analysis.h"

namespace relaylens::report {

enum class ReportFormat { Csv, Json, Html };

/// By its extension, in any letter case.
std::optional<ReportFormat> format_of(const std::filesystem::path& file);

/// Throws UsageError if the two are one file.
void refuse_to_replace_history(const std::filesystem::path& output, const std::filesystem::path& history);

/// Passes on a CSV or JSON report in blocks, and returns the number of rows. Throws as `write_report` does.
std::uint64_t write_rows(const WriteBytes& write, ReportFormat format, const history::Reader& history,
                         const LagReportRequest& request, const std::stop_token& stop = {},
                         const Progress& progress = {});

/// Replaces `file` once the report is complete, and returns a sentence such as "Wrote 1,800 rows to lag.csv."
/// Throws Error, also if there is nothing to report, and Cancelled.
std::string write_report(const std::filesystem::path& file, ReportFormat format,
                         const history::Reader& history, const LagReportRequest& request,
                         const std::stop_token& stop = {}, const Progress& progress = {});

/// That sentence, for a report that has no rows.
std::string describe_written(const LagAnalysis& analysis, const std::filesystem::path& file);

} // namespace relaylens::report
