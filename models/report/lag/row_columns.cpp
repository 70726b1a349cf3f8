#include "models/report/lag/row_columns.h"

#include <fmt/format.h>

#include <cmath>

namespace relaylens::report {
namespace {

using history::Figure;
using history::LagRow;
using history::Sample;
using history::State;

Cell as_seconds(Figure millis) {
    return millis ? Cell(Seconds{*millis}) : Cell();
}

template <Figure Sample::* field>
Cell seconds(const LagRow& row) {
    return as_seconds(row.sample.*field);
}

template <Figure Sample::* field>
Cell count(const LagRow& row) {
    return row.sample.*field ? Cell(*(row.sample.*field)) : Cell();
}

/// A minute or hour has no one state.
template <std::string State::* field>
Cell word(const LagRow& row) {
    return row.summary || !row.state || (row.state->*field).empty() ? Cell() : Cell(row.state->*field);
}

Cell mean_lag(const LagRow& row) {
    if (!row.summary)
        return as_seconds(row.sample.lag_ms);
    return as_seconds(row.summary->mean_lag_ms.transform(
        [](double mean) { return static_cast<std::int64_t>(std::llround(mean)); }));
}

Cell measured(const LagRow& row) {
    if (row.summary)
        return Seconds{row.summary->recorded_ms - row.summary->unknown_ms};
    return Seconds{row.sample.lag_ms || row.sample.lower_bound() ? row.moment.duration : 0};
}

constexpr auto columns = std::to_array<RowColumn>({
    {"server", [](const LagRow& row) { return Cell(row.series.server); }},
    {"channel", [](const LagRow& row) { return Cell(*row.series.channel); }},
    {"lag_seconds", seconds<&Sample::lag_ms>},
    {"lag_min_seconds", seconds<&Sample::lag_min_ms>},
    {"lag_max_seconds", seconds<&Sample::lag_max_ms>},
    {"seconds_behind_source", count<&Sample::seconds_behind_source>},
    {"transactions_behind", count<&Sample::transactions_behind>},
    {"bytes_behind", count<&Sample::bytes_behind>},
    {"hop_lag_seconds", seconds<&Sample::hop_lag_ms>},
    {"receive_lag_seconds", seconds<&Sample::receive_lag_ms>},
    {"delay_seconds",
     [](const LagRow& row) { return as_seconds(row.state ? row.state->delay_ms : Figure()); }},
    {"writes_per_minute", count<&Sample::writes_per_minute>},
    {"contact", word<&State::contact>},
    {"receiver", word<&State::receiver>},
    {"applier", word<&State::applier>},
    {"source", word<&State::source_address>},
    {"resolution", [](const LagRow& row) { return Cell(name_of(row.moment.resolution)); }},
    {"mean_lag_seconds", mean_lag},
    {"measured_seconds", measured},
});

} // namespace

std::span<const RowColumn> row_columns() {
    return columns;
}

bool append_number(std::string& text, const Cell& cell) {
    if (const auto* whole = std::get_if<std::int64_t>(&cell))
        text += fmt::format_int(*whole).c_str();
    else if (const auto* duration = std::get_if<Seconds>(&cell))
        fmt::format_to(std::back_inserter(text), "{}", static_cast<double>(duration->millis) / 1000);
    else
        return false;
    return true;
}

std::string_view name_of(history::Resolution resolution) {
    return std::array{"sample", "minute", "hour", "day"}[std::to_underlying(resolution)];
}

} // namespace relaylens::report
