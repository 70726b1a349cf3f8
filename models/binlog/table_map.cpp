#include "models/binlog/table.h"

#include "models/binlog/decimal.h"
#include "models/binlog/table_metadata.h"

#include <fmt/format.h>

namespace relaylens::binlog {
namespace {

unsigned within(unsigned value, unsigned least, unsigned most, std::string_view what) {
    if (value < least || value > most)
        throw DecodeError(fmt::format("the table map gives {} as {}", what, value));
    return value;
}

Column fixed_column(ColumnType type, ValueKind kind, unsigned size) {
    return {.type = type, .kind = kind, .fixed_size = static_cast<std::uint8_t>(size)};
}

Column temporal_column(ColumnType type, ValueKind kind, unsigned whole_size, unsigned digits) {
    Column column =
        fixed_column(type, kind, whole_size + (within(digits, 0, 6, "the digits of a second") + 1) / 2);
    column.scale = static_cast<std::uint8_t>(digits);
    return column;
}

Column large_column(ColumnType type, ValueKind kind, unsigned length_size) {
    return {.type = type,
            .kind = kind,
            .length_size = static_cast<std::uint8_t>(within(length_size, 1, 4, "the size of a length"))};
}

Column short_string_column(ColumnType type, std::uint32_t stored_bytes) {
    return {.type = type,
            .length_size = static_cast<std::uint8_t>(stored_bytes > 255 ? 2 : 1),
            .max_bytes =
                type == ColumnType::CompressedVarchar ? std::max(stored_bytes, 1U) - 1 : stored_bytes};
}

/// CHAR, ENUM and SET share a type code. Two bits of the real type hold the top of a long CHAR's size,
/// inverted.
Column char_column(Cursor& metadata) {
    const unsigned first = metadata.u8();
    const unsigned size = metadata.u8();
    const auto type = static_cast<ColumnType>(first | 0x30);
    if (type == ColumnType::Enum)
        return fixed_column(type, ValueKind::Enum, within(size, 1, 2, "the size of an ENUM"));
    if (type == ColumnType::Set)
        return fixed_column(type, ValueKind::Set, within(size, 1, 8, "the size of a SET"));
    return short_string_column(ColumnType::Char, size | (~first & 0x30) << 4);
}

Column decimal_column(Cursor& metadata) {
    const auto precision = metadata.u8();
    const auto scale = metadata.u8();
    return {.type = ColumnType::Decimal,
            .kind = ValueKind::Decimal,
            .fixed_size = static_cast<std::uint8_t>(decimal_size(precision, scale)),
            .precision = precision,
            .scale = scale};
}

Column bit_column(Cursor& metadata) {
    const unsigned odd_bits = metadata.u8();
    const unsigned bits = within(odd_bits + 8 * metadata.u8(), 1, 64, "the size of a BIT");
    Column column = fixed_column(ColumnType::Bit, ValueKind::Bit, (bits + 7) / 8);
    column.precision = static_cast<std::uint8_t>(bits);
    return column;
}

/// The hidden column of a multi-valued index, which the first releases that had them log. It is stored as
/// JSON.
Column typed_array_column(Cursor& metadata) {
    using enum ColumnType;
    const ColumnType element{metadata.u8()};
    metadata.take(element == Varchar                       ? 3
                  : element == Decimal                     ? 2
                  : element == Time || element == DateTime ? 1
                                                           : 0);
    Column column = large_column(Json, ValueKind::Json, 4);
    column.internal = true;
    return column;
}

Column read_column(ColumnType type, Cursor& metadata) {
    using Kind = ValueKind;
    if (type == ColumnType{20} || type == ColumnType{244}) // Its code changed in 8.0.18.
        return typed_array_column(metadata);
    switch (type) {
        using enum ColumnType;
    case Tiny: return fixed_column(type, Kind::Integer, 1);
    case Short: return fixed_column(type, Kind::Integer, 2);
    case Int24: return fixed_column(type, Kind::Integer, 3);
    case Long: return fixed_column(type, Kind::Integer, 4);
    case LongLong: return fixed_column(type, Kind::Integer, 8);
    case Float: metadata.u8(); return fixed_column(type, Kind::Float, 4);
    case Double: metadata.u8(); return fixed_column(type, Kind::Double, 8);
    case Null: return fixed_column(type, Kind::String, 0);
    case Year: return fixed_column(type, Kind::Year, 1);
    case Date:
    case NewDate: return fixed_column(type, Kind::Date, 3);
    case OldTime: return fixed_column(type, Kind::Time, 3);
    case OldDateTime: return fixed_column(type, Kind::DateTime, 8);
    case OldTimestamp: return fixed_column(type, Kind::Timestamp, 4);
    case Time: return temporal_column(type, Kind::Time, 3, metadata.u8());
    case DateTime: return temporal_column(type, Kind::DateTime, 5, metadata.u8());
    case Timestamp: return temporal_column(type, Kind::Timestamp, 4, metadata.u8());
    case Bit: return bit_column(metadata);
    case Decimal: return decimal_column(metadata);
    case Varchar:
    case VarString:
    case CompressedVarchar: return short_string_column(type, metadata.u16());
    case Char:
    case Enum:
    case Set: return char_column(metadata);
    case Blob:
    case CompressedBlob: return large_column(type, Kind::String, metadata.u8());
    case Json: return large_column(type, Kind::Json, metadata.u8());
    case Geometry: return large_column(type, Kind::Geometry, metadata.u8());
    case Vector: return large_column(type, Kind::Vector, metadata.u8());
    }
    throw DecodeError(fmt::format("the column type {} is unknown", static_cast<unsigned>(type)));
}

std::string read_table_map_name(Cursor& body) {
    std::string name(body.take(body.u8()));
    body.u8();
    return name;
}

} // namespace

Table parse_table_map(const Event& event, const Format& format) {
    Cursor body(event.body);
    Table table{.id = body.number(table_id_size(event, format)),
                .written_by_mariadb = format.written_by_mariadb};
    table.flags = body.u16();
    table.schema = read_table_map_name(body);
    table.name = read_table_map_name(body);
    const Bytes types = body.take(body.packed());
    if (types.empty() || types.size() > max_columns)
        throw DecodeError(
            fmt::format("the table map has {} columns, and 1 to {} are possible", types.size(), max_columns));
    Cursor metadata(body.take(body.packed()));
    const Bytes nullable = body.take(bitmap_size(types.size()));
    table.columns.reserve(types.size());
    for (std::size_t index = 0; index < types.size(); ++index) {
        Column& column =
            table.columns.emplace_back(read_column(static_cast<ColumnType>(types[index]), metadata));
        column.nullable = bit_at(nullable, index);
        column.name = fmt::format("@{}", index + 1);
    }
    read_optional_metadata(body, format, table);
    return table;
}

} // namespace relaylens::binlog
