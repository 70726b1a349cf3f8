#include "models/binlog/table.h"

#include "models/binlog/decimal.h"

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

/// Reads the optional metadata. Each of its lists runs over the columns of certain kinds.
class MetadataReader {
public:
    MetadataReader(Table& table, const Format& format) : table_(table), format_(format) {}

    void read(Cursor fields) {
        while (!fields.at_end()) {
            const auto type = fields.u8();
            read_field(type, Cursor(fields.take(fields.packed())));
        }
        // The character sets of labels may come after them.
        for (Column* column : columns_of({ValueKind::Enum, ValueKind::Set}))
            convert_labels(*column);
    }

private:
    using Columns = std::vector<Column*>;

    void read_field(std::uint8_t type, Cursor field) {
        switch (type) {
        case 1: return read_signedness(field.rest());
        case 2: return read_charset_exceptions(field, character_columns());
        case 3: return read_charsets(field, character_columns());
        case 4: return read_names(field);
        case 5: return read_labels(field, ValueKind::Set);
        case 6: return read_labels(field, ValueKind::Enum);
        case 8: return read_key(field, false);
        case 9: return read_key(field, true);
        case 10: return read_charset_exceptions(field, columns_of({ValueKind::Enum, ValueKind::Set}));
        case 11: return read_charsets(field, columns_of({ValueKind::Enum, ValueKind::Set}));
        case 12: return read_visibility(field.rest());
        default: return;
        }
    }

    Columns columns_of(std::initializer_list<ValueKind> kinds) const {
        Columns columns;
        for (Column& column : table_.columns) {
            if (std::ranges::contains(kinds, column.kind) && column.type != ColumnType::Null)
                columns.push_back(&column);
        }
        return columns;
    }

    Columns character_columns() const {
        return columns_of({ValueKind::String, format_.mariadb ? ValueKind::Geometry : ValueKind::Vector});
    }

    static bool bit_from_top(Bytes bitmap, std::size_t index) {
        return bit_at(Cursor(bitmap).take(index / 8 + 1), index ^ 7);
    }

    /// MySQL gives YEAR a bit from 8.0.29 at the latest, and up to 8.0.19 did not. Where the release leaves
    /// it open and the two readings differ, signedness stays unknown.
    void read_signedness(Bytes bitmap) const {
        using enum ValueKind;
        const bool years_may_count = format_.mariadb || format_.version > 80019;
        const bool years_surely_count = format_.mariadb || format_.version >= 80029;
        const auto bit = [&](std::size_t index) {
            return index / 8 < bitmap.size() && bit_from_top(bitmap, index);
        };
        std::size_t numbers = 0, years = 0;
        for (Column* column : columns_of({Integer, Year, Decimal, Float, Double})) {
            if (column->kind == Year) {
                ++years;
                continue;
            }
            const bool is_unsigned = bit_from_top(bitmap, numbers + (years_surely_count ? years : 0));
            if (is_unsigned == bit(numbers + (years_may_count ? years : 0)))
                column->signedness = is_unsigned ? Signedness::Unsigned : Signedness::Signed;
            ++numbers;
        }
    }

    void read_visibility(Bytes bitmap) const {
        std::size_t index = 0;
        for (Column& column : table_.columns)
            column.invisible = !format_.mariadb && !bit_from_top(bitmap, index++);
    }

    const Charset* read_charset(Cursor& field) const {
        return Charset::of_collation(static_cast<std::uint32_t>(field.packed()), format_.mariadb);
    }

    void read_charsets(Cursor field, const Columns& columns) const {
        for (Column* column : columns)
            column->charset = read_charset(field);
    }

    void read_charset_exceptions(Cursor field, const Columns& columns) const {
        const Charset* usual = read_charset(field);
        for (Column* column : columns)
            column->charset = usual;
        while (!field.at_end()) {
            Column& column = *columns[read_index(field, columns.size())];
            column.charset = read_charset(field);
        }
    }

    void read_names(Cursor field) const {
        for (Column& column : table_.columns) {
            column.name = field.take(field.packed());
            column.internal = format_.mariadb ? column.name.starts_with("DB_ROW_HASH_")
                                              : column.name.starts_with("!hidden!");
        }
        table_.names = NameOrigin::Log;
    }

    void read_labels(Cursor field, ValueKind kind) const {
        constexpr std::uint64_t most_labels = 65535;
        for (Column* column : columns_of({kind})) {
            column->labels.clear();
            for (auto count = std::min(field.packed(), most_labels); count > 0; --count)
                column->labels.emplace_back(field.take(field.packed()));
        }
    }

    void read_key(Cursor field, bool with_prefixes) const {
        table_.primary_key.clear();
        while (!field.at_end() && table_.primary_key.size() < table_.columns.size()) {
            table_.primary_key.push_back(read_index(field, table_.columns.size()));
            if (with_prefixes)
                field.packed();
        }
    }

    static std::size_t read_index(Cursor& field, std::size_t count) {
        const auto index = field.packed();
        if (index >= count)
            throw DecodeError(fmt::format("the table map refers to column {} of {}", index + 1, count));
        return index;
    }

    /// Labels that are no text count as unknown, so that the number is shown.
    static void convert_labels(Column& column) {
        const bool as_stored = !column.charset || column.charset->is_binary();
        const Charset& charset = as_stored ? *Charset::named("utf8mb4") : *column.charset;
        for (std::string& label : column.labels) {
            std::string utf8;
            if (Bytes stored = label; !charset.convert(stored, utf8))
                return column.labels.clear();
            label = std::move(utf8);
        }
    }

    Table& table_;
    const Format& format_;
};

std::string read_table_map_name(Cursor& body) {
    std::string name(body.take(body.u8()));
    body.u8();
    return name;
}

} // namespace

Table parse_table_map(const Event& event, const Format& format) {
    Cursor body(event.body);
    Table table{.id = body.number(table_id_size(event, format)), .mariadb = format.mariadb};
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
    MetadataReader(table, format).read(body);
    return table;
}

} // namespace relaylens::binlog
