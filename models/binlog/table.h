#pragma once

#include "models/binlog/charset.h"
#include "models/binlog/event.h"

#include <memory>
#include <optional>
#include <vector>

namespace relaylens::binlog {

/// The server's type codes, which say how a value is stored.
enum class ColumnType : std::uint8_t {
    Tiny = 1,
    Short = 2,
    Long = 3,
    Float = 4,
    Double = 5,
    Null = 6,
    OldTimestamp = 7,
    LongLong = 8,
    Int24 = 9,
    Date = 10,
    OldTime = 11,
    OldDateTime = 12,
    Year = 13,
    NewDate = 14,
    Varchar = 15,
    Bit = 16,
    Timestamp = 17,
    DateTime = 18,
    Time = 19,
    CompressedBlob = 140,
    CompressedVarchar = 141,
    Vector = 242,
    Json = 245,
    Decimal = 246,
    Enum = 247,
    Set = 248,
    Blob = 252,
    VarString = 253,
    Char = 254,
    Geometry = 255,
};

/// What a value means, however it is stored.
enum class ValueKind : std::uint8_t {
    Integer,
    Year,
    Bit,
    Float,
    Double,
    Decimal,
    Date,
    Time,
    DateTime,
    Timestamp,
    String, ///< Text or bytes: see `Column::charset`.
    Enum,
    Set,
    Json, ///< MySQL's binary JSON. MariaDB's is a String.
    Geometry,
    Vector,
    // MariaDB logs these as BINARY, so only a definition reveals them.
    Uuid,
    Inet4,
    Inet6,
};

enum class Signedness : std::uint8_t { Unknown, Signed, Unsigned };

struct Column {
    ColumnType type = ColumnType::Null;
    ValueKind kind = ValueKind::String;
    /// A value is `fixed_size` bytes, or if `length_size` is not 0, a length of that many bytes and the data.
    std::uint8_t fixed_size = 0;
    std::uint8_t length_size = 0;
    std::uint8_t precision = 0; ///< Digits of a DECIMAL; bits of a BIT.
    std::uint8_t scale = 0;     ///< Digits after the point, of a DECIMAL or of seconds.
    Signedness signedness = Signedness::Unknown;
    bool nullable = false;
    bool invisible = false;
    bool generated = false;      ///< Known from a definition only.
    bool internal = false;       ///< Added by the server, as for a functional index or a long unique key.
    std::uint32_t max_bytes = 0; ///< Of CHAR and VARCHAR.
    const Charset* charset = nullptr; ///< Null if unknown.
    std::string name;                 ///< "@1", "@2"... if unknown.
    std::vector<std::string> labels;  ///< Of ENUM and SET, in UTF-8; empty if unknown.

    /// Whether it is a time in a format from before MySQL 5.6.
    bool is_old_temporal() const {
        return type == ColumnType::OldTime || type == ColumnType::OldDateTime ||
               type == ColumnType::OldTimestamp;
    }
    /// "decimal(10,2)", "int unsigned", "varchar(20)", as far as known.
    std::string type_text() const;
};

enum class NameOrigin : std::uint8_t { None, Log, Definition };

struct TableDefinition;

/// What a Table_map event says, perhaps completed by a definition. It owns its data.
struct Table {
    std::uint64_t id = 0;
    std::string schema;
    std::string name;
    std::uint16_t flags = 0;
    bool written_by_mariadb = false;
    std::vector<Column> columns;
    std::vector<std::size_t> primary_key; ///< Column indexes; empty if there is none or it is unknown.

    NameOrigin names = NameOrigin::None;
    /// The definition that was applied, if any. With names from the log it still adds what the log lacks.
    std::shared_ptr<const TableDefinition> definition;
    /// Why none was applied although one was sought.
    std::string definition_problem;

    /// "shop.orders"
    std::string full_name() const { return schema + '.' + name; }
    /// For people: "names from the log", "names from db1:3306", "no names: altered since"...
    std::string names_note() const;
};

/// Table_map and rows events start with the table's id, which the first releases of MySQL 5.1 kept shorter.
inline std::size_t table_id_size(const Event& event, const Format& format) {
    return format.post_header_size(event.type()) == 6 ? 4 : 6;
}

/// The table that a Table_map or rows event is about.
inline std::uint64_t table_id_of(const Event& event, const Format& format) {
    return Cursor(event.body).number(table_id_size(event, format));
}

Table parse_table_map(const Event& event, const Format& format);

} // namespace relaylens::binlog
