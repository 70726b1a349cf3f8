#include "models/binlog/table_metadata.h"

#include <fmt/format.h>

#include <algorithm>

namespace relaylens::binlog {
namespace {

/// Each list in the metadata runs over the columns of certain kinds.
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
        return columns_of(
            {ValueKind::String, format_.written_by_mariadb ? ValueKind::Geometry : ValueKind::Vector});
    }

    static bool bit_from_top(Bytes bitmap, std::size_t index) {
        return bit_at(Cursor(bitmap).take(index / 8 + 1), index ^ 7);
    }

    /// MySQL gives YEAR a bit from 8.0.29 at the latest, and up to 8.0.19 did not. Where the release leaves
    /// it open and the two readings differ, signedness stays unknown.
    void read_signedness(Bytes bitmap) const {
        using enum ValueKind;
        const bool years_may_count = format_.written_by_mariadb || format_.version > 80019;
        const bool years_surely_count = format_.written_by_mariadb || format_.version >= 80029;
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
            column.invisible = !format_.written_by_mariadb && !bit_from_top(bitmap, index++);
    }

    const Charset* read_charset(Cursor& field) const {
        return Charset::of_collation(static_cast<std::uint32_t>(field.packed()), format_.written_by_mariadb);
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
            column.internal = format_.written_by_mariadb ? column.name.starts_with("DB_ROW_HASH_")
                                                         : column.name.starts_with("!hidden!");
        }
        table_.names = NameOrigin::Log;
    }

    void read_labels(Cursor field, ValueKind kind) const {
        constexpr std::uint64_t max_labels = 65535;
        for (Column* column : columns_of({kind})) {
            column->labels.clear();
            for (auto count = std::min(field.packed(), max_labels); count > 0; --count)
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

} // namespace

void read_optional_metadata(Cursor fields, const Format& format, Table& table) {
    MetadataReader(table, format).read(fields);
}

} // namespace relaylens::binlog
