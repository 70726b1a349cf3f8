#include "models/history/sample_rows.h"

#include <algorithm>
#include <array>

namespace relaylens::history {
namespace {

constexpr std::int64_t series_per_row = 8;
constexpr std::string_view packed_columns =
    "lags0, backlog0, lags1, backlog1, lags2, backlog2, lags3, backlog3, "
    "lags4, backlog4, lags5, backlog5, lags6, backlog6, lags7, backlog7";

struct Packed {
    std::int64_t lags = 0;
    std::int64_t backlog = 0;
};

struct BitField {
    Figure Sample::* figure;
    std::int64_t Packed::* word;
    int shift;
    int bits;

    /// All ones, which stands for unknown.
    constexpr std::int64_t mask() const { return (std::int64_t{1} << bits) - 1; }
};

/// As in the view. What is most often zero comes highest, where SQLite does not store it.
constexpr auto bit_fields = std::to_array<BitField>({
    {&Sample::lag_max_ms, &Packed::lags, 0, 10},
    {&Sample::writes_per_minute, &Packed::lags, 10, 22},
    {&Sample::lag_ms, &Packed::lags, 32, 10},
    {&Sample::lag_min_ms, &Packed::lags, 42, 10},
    {&Sample::hop_lag_ms, &Packed::lags, 52, 10},
    {&Sample::transactions_behind, &Packed::backlog, 0, 10},
    {&Sample::not_applied, &Packed::backlog, 10, 10},
    {&Sample::bytes_behind, &Packed::backlog, 20, 21},
    {&Sample::receive_lag_ms, &Packed::backlog, 41, 10},
    {&Sample::not_received, &Packed::backlog, 51, 10},
    {&Sample::seconds_behind_source, &Packed::backlog, 61, 2},
});

/// Empty if a figure does not fit.
std::optional<Packed> pack(const Sample& sample) {
    Packed packed;
    for (const BitField& field : bit_fields) {
        const Figure& figure = sample.*field.figure;
        if (figure && (*figure < 0 || *figure >= field.mask()))
            return std::nullopt;
        packed.*field.word |= figure.value_or(field.mask()) << field.shift;
    }
    return packed;
}

void unpack(const Packed& packed, Sample& sample) {
#pragma GCC unroll 16
    for (const BitField& field : bit_fields) {
        if (const auto value = packed.*field.word >> field.shift & field.mask(); value != field.mask())
            sample.*field.figure = value;
    }
}

std::int64_t first_in_row(std::int64_t series) {
    return series - series % series_per_row;
}

std::vector<std::int64_t> firsts_in_rows(std::span<const std::int64_t> series) {
    std::vector<std::int64_t> firsts;
    for (const auto id : series) {
        if (firsts.empty() || firsts.back() != first_in_row(id))
            firsts.push_back(first_in_row(id));
    }
    return firsts;
}

} // namespace

SampleWriter::SampleWriter(SQLite::Database& database)
    : add_plain_(row_writer(database, "plain_samples", columns_of<Sample>())),
      add_packed_(row_writer(database, "packed_samples", packed_columns, "first_series_id")) {}

void SampleWriter::add(Millis time, const std::map<std::int64_t, const PolledSeries*>& series) {
    std::map<std::int64_t, std::array<Figure, 2 * series_per_row>> rows;
    for (const auto& [id, polled] : series) {
        if (const auto packed = pack(polled->sample)) {
            auto& row = rows[first_in_row(id)];
            row[2 * (id % series_per_row)] = packed->lags;
            row[2 * (id % series_per_row) + 1] = packed->backlog;
        } else {
            add_plain_.with(time, id, polled->sample).run();
        }
    }
    for (const auto& [first, row] : rows)
        std::apply([&](const auto&... words) { add_packed_.with(time, first, words...).run(); }, row);
}

SampleScan::SampleScan(SQLite::Database& database, std::span<const std::int64_t> series,
                       std::size_t all_series)
    : series_(series.begin(), series.end()), first_ids_(firsts_in_rows(series)), found_(series.size()),
      packed_(database, "packed_samples", packed_columns, first_ids_, all_series / series_per_row,
              "first_series_id"),
      // Most polls have few of these, if any, so passing over them beats looking for each.
      plain_(database, "plain_samples", columns_of<Sample>(), series_, all_series / series_per_row) {}

void SampleScan::each_at(Millis time, const std::function<void(std::size_t, const Sample&)>& visit) {
    packed_.each_at(time, [this](std::size_t row, Query& words) {
        const std::int64_t first = first_ids_[row];
        std::int64_t next = first;
        for (auto id = std::ranges::lower_bound(series_, first);
             id != series_.end() && *id < first + series_per_row; ++id) {
            Figure lags;
            std::int64_t backlog = 0;
            words.skip(static_cast<int>(2 * (*id - next)));
            words.read(lags, backlog);
            next = *id + 1;
            if (lags)
                unpack({*lags, backlog}, found_[id - series_.begin()].emplace());
        }
    });
    plain_.each_at(time, [this](std::size_t place, Query& row) { row.read(found_[place].emplace()); });
    for (std::size_t place = 0; place < found_.size(); ++place) {
        if (found_[place])
            visit(place, *found_[place]);
        found_[place].reset();
    }
}

} // namespace relaylens::history
