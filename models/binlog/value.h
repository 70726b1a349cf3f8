#pragma once

#include "models/binlog/table.h"

namespace relaylens::binlog {

/// One column of one row image, as a view.
struct Value {
    enum class State : std::uint8_t {
        Absent, ///< Not in the row image.
        Null,
        Present,
        JsonDiff, ///< A partial update with no document to apply it to: see `parse_json_diffs`.
    };

    const Column* column = nullptr;
    State state = State::Absent;
    /// The value itself: without its length, inflated, padded if BINARY, with JSON diffs applied.
    Bytes data;
    /// Its range in `RowsEvent::rows`, length included.
    Bytes stored;

    bool absent() const { return state == State::Absent; }
    bool null() const { return state == State::Null; }
    /// Whether both hold the same bytes, or are both NULL or both absent.
    bool same_as(const Value& other) const { return state == other.state && data == other.data; }

    /// Of an Integer, Year, Bit, Enum (its index) or Set (its bits).
    std::uint64_t as_unsigned() const {
        if (column->kind == ValueKind::Bit)
            return big_endian(data);
        const auto number = data.size() == 4   ? load<std::uint32_t>(data.data())
                            : data.size() == 8 ? load<std::uint64_t>(data.data())
                                               : little_endian(data);
        return column->kind == ValueKind::Year && number != 0 ? 1900 + number : number;
    }
    /// Of an Integer.
    std::int64_t as_signed() const {
        const auto unused_bits = 64 - 8 * data.size();
        return static_cast<std::int64_t>(as_unsigned() << unused_bits) >> unused_bits;
    }
    /// An Integer whose top bit is set and whose signedness is unknown: it has two readings.
    bool ambiguous() const {
        return column->kind == ValueKind::Integer && column->signedness == Signedness::Unknown &&
               (data.back() & 0x80) != 0;
    }
};

} // namespace relaylens::binlog
