#include "models/report/lag/report_file.h"

#include "models/base/error.h"
#include "models/base/text.h"
#include "models/report/lag/csv_report.h"
#include "models/report/lag/html_report.h"
#include "models/report/lag/json_report.h"

#include <fmt/format.h>

namespace relaylens::report {

std::optional<ReportFormat> format_of(const std::filesystem::path& file) {
    const std::string extension = lowercase(file.extension().native());
    if (extension == ".csv")
        return ReportFormat::Csv;
    if (extension == ".json")
        return ReportFormat::Json;
    if (extension == ".html" || extension == ".htm")
        return ReportFormat::Html;
    return std::nullopt;
}

std::uint64_t write_rows(const WriteBytes& write, ReportFormat format, const history::Reader& history,
                         const LagReportRequest& request, const std::stop_token& stop,
                         const Progress& progress) {
    constexpr std::size_t block_size = 1 << 16;
    check(request);
    const bool csv = format == ReportFormat::Csv;
    std::uint64_t rows = 0;
    std::string text = csv ? csv_header(history.replicas()) : json_opening(analyse(history, request, stop));
    history.each_lag_row(
        {request.range, request.series, request.rows},
        [&](const history::LagRow& row) {
            if (rows++ > 0 && !csv)
                text += ',';
            (csv ? append_csv_row : append_json_row)(text, row);
            if (text.size() >= block_size) {
                write(text);
                text.clear();
            }
        },
        stop, progress);
    if (rows == 0)
        throw_nothing_recorded(history, request);
    write(text.append(csv ? "" : json_closing));
    return rows;
}

std::string write_report(const std::filesystem::path& file, ReportFormat format,
                         const history::Reader& history, const LagReportRequest& request,
                         const std::stop_token& stop, const Progress& progress) {
    if (format == ReportFormat::Html) {
        const auto analysis = analyse(history, request, stop, progress);
        replace_file(file, html_report(history, analysis, request.zone, stop));
        return describe_written(analysis, file);
    }
    std::uint64_t rows = 0;
    replace_file(file, [&](const WriteBytes& write) {
        rows = write_rows(write, format, history, request, stop, progress);
    });
    return fmt::format("Wrote {} to {}.", format_count(rows, "row"), file.string());
}

void refuse_to_replace_history(const std::filesystem::path& output, const std::filesystem::path& history) {
    std::error_code unknown;
    const auto real = [&](const auto& file) {
        return std::filesystem::weakly_canonical(std::filesystem::absolute(file, unknown), unknown);
    };
    if (real(output) == real(history) && !unknown)
        throw UsageError(output.string() + " is the history itself; choose another file");
}

std::string describe_written(const LagAnalysis& analysis, const std::filesystem::path& file) {
    return fmt::format("Wrote a report on {} and {} to {}.",
                       format_count(analysis.replicas.size(), "replica"),
                       format_count(analysis.incidents.size(), "incident"), file.string());
}

} // namespace relaylens::report
