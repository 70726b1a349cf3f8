#pragma once

#include "models/base/byte_buffer.h"
#include "models/binlog/value.h"

#include <forward_list>
#include <span>

namespace relaylens::binlog {

enum class RowAction : std::uint8_t { Insert, Update, Delete };

/// "insert", "update" or "delete"
constexpr std::string_view action_name(RowAction action) {
    return action == RowAction::Insert ? "insert" : action == RowAction::Update ? "update" : "delete";
}

namespace rows_flag {
constexpr std::uint16_t statement_end = 0x01;
constexpr std::uint16_t no_foreign_key_checks = 0x02;
constexpr std::uint16_t no_unique_checks = 0x04;
constexpr std::uint16_t cascades_logged = 0x10; ///< MySQL 9.6 and later.
} // namespace rows_flag

/// A rows event of any version, with its rows still undecoded.
struct RowsEvent {
    /// Points to the Decoder's handle. Copy the handle to keep the table.
    const std::shared_ptr<const Table>* shared_table = nullptr;
    const Table* table = nullptr;
    RowAction action = RowAction::Insert;
    std::uint16_t flags = 0;
    bool partial_json = false;
    /// How many Table_map events its statement has. Only a Decoder sets it.
    std::uint32_t statement_maps = 0;
    Bytes before_columns; ///< A bit per column that the image has; empty without that image.
    Bytes after_columns;
    /// A range of the event, or of the inflated bytes. Any run of whole rows may be put here and read.
    Bytes rows;
};

/// The parts of a rows event that can be found without its table map.
struct RowsLayout {
    std::uint16_t flags = 0;
    Bytes extra_data; ///< With its length; empty in version 1.
    std::uint64_t width = 0;
    Bytes before_columns, after_columns;
    Bytes rows; ///< Perhaps compressed.
};

RowsLayout parse_rows_layout(const Event& event, const Format& format);

/// `inflated` receives the rows of a compressed event. `table` must outlive the result.
RowsEvent parse_rows(const Event& event, const Format& format, const std::shared_ptr<const Table>& table,
                     ByteBuffer& inflated);

/// Whether a rows event is the last of its statement, whose table maps then lapse.
bool ends_statement(const Event& event, const Format& format);

/// Without decoding values.
std::size_t count_rows(const RowsEvent& event);

/// One changed row. An image has a value for each column of the table, or is empty.
struct Row {
    std::span<const Value> before;
    std::span<const Value> after;
    Bytes stored; ///< Its range in `RowsEvent::rows`.
};

/// Splits rows into values. Reusing one reader saves its allocations.
class RowReader {
public:
    RowReader() = default;
    explicit RowReader(const RowsEvent& event) { start(event); }

    void start(const RowsEvent& event);
    /// The next row, valid until the next call; null after the last.
    const Row* next();

private:
    void read_image(Cursor& image, Bytes columns, std::size_t nulls_size, std::vector<Value>& values);
    void restore(Value& value);
    void apply_diffs(Bytes partial_columns);

    RowsEvent event_;
    std::size_t before_nulls_size_ = 0, after_nulls_size_ = 0;
    bool has_row_of_defaults_ = false;
    Row row_;
    std::vector<Value> before_, after_;
    std::forward_list<std::string> rebuilt_; ///< Values that are not stored as they are.
};

} // namespace relaylens::binlog
