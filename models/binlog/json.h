#pragma once

#include "models/base/text_buffer.h"
#include "models/binlog/table.h"

namespace relaylens::binlog {

/// A value in MySQL's binary JSON, as a view. Its methods throw DecodeError on damage.
class JsonNode {
public:
    enum class Kind : std::uint8_t {
        Object,
        Array,
        Null,
        True,
        False,
        Signed,
        Unsigned,
        Double,
        String,
        Opaque
    };

    /// The root of a document. An empty document is JSON null.
    static JsonNode root(Bytes document);
    JsonNode(std::uint8_t type_code, Bytes bytes) : type_code_(type_code), bytes_(bytes) {}

    Kind kind() const;

    /// Of an Object or Array.
    std::size_t size() const;
    JsonNode child(std::size_t index) const;
    std::string_view key(std::size_t index) const;

    std::int64_t as_signed() const;
    std::uint64_t as_unsigned() const;
    double as_double() const;
    std::string_view as_string() const;

    /// A value of an SQL type that JSON lacks.
    struct Opaque {
        std::uint8_t type = 0; ///< A ColumnType: Decimal, Date, OldTime, OldDateTime, OldTimestamp, or bytes.
        Bytes data;            ///< A decimal starts with its precision and scale.

        /// Unquoted, as the server prints it: 4.50, 2011-12-13, base64:type15:AP8Q.
        std::string text() const;
    };
    Opaque as_opaque() const;

    std::uint8_t type_code() const { return type_code_; }
    /// From the start of the value to its end or beyond.
    Bytes bytes() const { return bytes_; }
    /// Without what follows it. Offsets count from their container's start, so these bytes can be moved.
    Bytes own_bytes() const;

private:
    std::uint8_t type_code_;
    Bytes bytes_;
};

enum class JsonSpacing : std::uint8_t { Compact, AsServer };

void write_json(TextBuffer& out, const JsonNode& node, JsonSpacing spacing);

/// One step of a partial update.
struct JsonDiff {
    enum class Operation : std::uint8_t { Replace, Insert, Remove };

    Operation operation = Operation::Replace;
    std::string_view path;
    Bytes document; ///< The new value; none for Remove.

    /// "replace", "insert" or "remove"
    std::string_view operation_name() const;
};

std::vector<JsonDiff> parse_json_diffs(Bytes diffs);

/// The binary document that `diffs` make of `document`.
std::string apply_json_diffs(Bytes document, Bytes diffs);

} // namespace relaylens::binlog
