#include "models/binlog/table_definition.h"

#include "models/base/text.h"

#include <fmt/format.h>

#include <unordered_map>

namespace relaylens::binlog {
namespace {

/// How the log stores the columns of a DATA_TYPE.
struct StoredAs {
    std::string_view data_types;
    ValueKind kind;
    unsigned size = 0; ///< Of an integer, of the length of a TEXT or BLOB, or of a UUID or address.
};

constexpr StoredAs storage_of_types[] = {
    {"tinyint", ValueKind::Integer, 1},
    {"smallint", ValueKind::Integer, 2},
    {"mediumint", ValueKind::Integer, 3},
    {"int", ValueKind::Integer, 4},
    {"bigint", ValueKind::Integer, 8},
    {"year", ValueKind::Year},
    {"bit", ValueKind::Bit},
    {"float", ValueKind::Float},
    {"double", ValueKind::Double},
    {"decimal", ValueKind::Decimal},
    {"date", ValueKind::Date},
    {"time", ValueKind::Time},
    {"datetime", ValueKind::DateTime},
    {"timestamp", ValueKind::Timestamp},
    {"char binary varchar varbinary", ValueKind::String},
    {"tinytext tinyblob", ValueKind::String, 1},
    {"text blob", ValueKind::String, 2},
    {"mediumtext mediumblob", ValueKind::String, 3},
    {"longtext longblob", ValueKind::String, 4},
    {"enum", ValueKind::Enum},
    {"set", ValueKind::Set},
    {"json", ValueKind::Json},
    {"vector", ValueKind::Vector},
    {"geometry point linestring polygon multipoint multilinestring multipolygon geometrycollection "
     "geomcollection",
     ValueKind::Geometry},
    {"uuid", ValueKind::Uuid, 16},
    {"inet4", ValueKind::Inet4, 4},
    {"inet6", ValueKind::Inet6, 16},
};

const StoredAs* storage_of(const ColumnDefinition& defined) {
    static const auto by_type = [] {
        std::unordered_map<std::string_view, const StoredAs*> all;
        for (const StoredAs& storage : storage_of_types) {
            for (const std::string_view type : split(storage.data_types, ' '))
                all[type] = &storage;
        }
        return all;
    }();
    const auto found = by_type.find(defined.data_type);
    return found == by_type.end() ? nullptr : found->second;
}

const Charset* charset_of(const ColumnDefinition& defined) {
    return defined.charset.empty() ? &Charset::binary() : Charset::named(defined.charset);
}

bool string_fits(const Column& column, const ColumnDefinition& defined, unsigned length_size) {
    if (column.charset && column.charset != charset_of(defined))
        return false;
    if (column.type == ColumnType::Blob || column.type == ColumnType::CompressedBlob)
        return column.length_size == length_size;
    return length_size == 0 && column.max_bytes == defined.max_bytes &&
           (column.type == ColumnType::Char) != defined.data_type.starts_with("var");
}

bool labels_fit(const Column& column, const ColumnDefinition& defined) {
    const std::size_t count = defined.labels.size();
    if (count == 0)
        return true;
    const std::size_t size = column.kind == ValueKind::Enum ? (count > 255 ? 2 : 1)
                             : count > 32                   ? 8
                                                            : bitmap_size(count);
    return column.fixed_size == size && (column.labels.empty() || column.labels.size() == count);
}

bool type_fits(const Column& column, const ColumnDefinition& defined) {
    const StoredAs* storage = storage_of(defined);
    if (!storage)
        return false;
    if (storage->kind > ValueKind::Vector)
        return column.type == ColumnType::Char && column.max_bytes == storage->size;
    if (storage->kind != column.kind)
        return false;
    switch (column.kind) {
        using enum ValueKind;
    case Integer:
        return column.fixed_size == storage->size &&
               column.signedness != (defined.is_unsigned ? Signedness::Signed : Signedness::Unsigned);
    case Bit: return column.precision == defined.precision;
    case Decimal: return column.precision == defined.precision && column.scale == defined.scale;
    case Time:
    case DateTime:
    case Timestamp: return column.is_old_temporal() ? defined.scale <= 6 : column.scale == defined.scale;
    case String: return string_fits(column, defined, storage->size);
    case Enum:
    case Set: return labels_fit(column, defined);
    default: return true;
    }
}

std::vector<ColumnDefinition> with_hidden_columns(const TableDefinition& definition) {
    auto columns = definition.columns;
    if (definition.hidden_period) {
        for (const char* name : {"row_start", "row_end"})
            columns.push_back({.name = name, .data_type = "timestamp", .scale = 6});
    }
    for (std::size_t key = 1; key <= definition.hash_keys; ++key)
        columns.push_back(
            {.name = fmt::format("DB_ROW_HASH_{}", key), .data_type = "bigint", .is_unsigned = true});
    return columns;
}

/// Empty if the definition fits.
std::string find_misfit(const Table& table, const std::vector<ColumnDefinition>& columns,
                        std::size_t declared) {
    if (columns.size() != table.columns.size())
        return fmt::format("it has {} there and {} in the log", format_count(columns.size(), "column"),
                           table.columns.size());
    for (std::size_t index = 0; index < columns.size(); ++index) {
        const Column& column = table.columns[index];
        const ColumnDefinition& defined = columns[index];
        const bool hidden = index >= declared;
        if (table.names == NameOrigin::Log && !hidden && !equals_ignoring_case(column.name, defined.name))
            return fmt::format("column {} is {} there and {} in the log", index + 1, defined.name,
                               column.name);
        if (!type_fits(column, defined))
            return fmt::format("{} is another type there ({}) than in the log ({})", defined.name,
                               defined.data_type, column.type_text());
        if (!hidden && column.nullable != defined.nullable)
            return fmt::format("{} is NOT NULL only {}", defined.name,
                               column.nullable ? "there" : "in the log");
    }
    return {};
}

/// MariaDB's old types have fractions of a second that the log says nothing of.
void size_old_temporal(Column& column, unsigned scale) {
    using Sizes = std::array<std::uint8_t, 7>;
    constexpr Sizes time{3, 4, 4, 5, 5, 5, 6}, datetime{8, 6, 6, 7, 7, 7, 8}, timestamp{4, 5, 5, 6, 6, 7, 7};
    const Sizes& sizes = column.kind == ValueKind::Time       ? time
                         : column.kind == ValueKind::DateTime ? datetime
                                                              : timestamp;
    column.scale = static_cast<std::uint8_t>(scale);
    column.fixed_size = sizes[scale];
}

void complete_column(Column& column, const ColumnDefinition& defined) {
    column.kind = storage_of(defined)->kind;
    column.generated = defined.generated;
    column.invisible = column.invisible || defined.invisible;
    if (column.kind == ValueKind::Integer)
        column.signedness = defined.is_unsigned ? Signedness::Unsigned : Signedness::Signed;
    if (column.kind >= ValueKind::String && column.kind != ValueKind::Json && !column.charset)
        column.charset = charset_of(defined);
    if (column.labels.empty())
        column.labels = defined.labels;
    if (column.is_old_temporal())
        size_old_temporal(column, defined.scale);
}

} // namespace

void apply_definition(Table& table, std::shared_ptr<const TableDefinition> definition) {
    const auto columns = with_hidden_columns(*definition);
    const std::size_t declared = definition->columns.size();
    if (const auto misfit = find_misfit(table, columns, declared); !misfit.empty()) {
        table.definition_problem =
            fmt::format("its definition on {} does not fit: {}", definition->origin, misfit);
        return;
    }
    for (std::size_t index = 0; index < columns.size(); ++index) {
        Column& column = table.columns[index];
        complete_column(column, columns[index]);
        column.internal = index >= declared;
        if (table.names == NameOrigin::None)
            column.name = columns[index].name;
    }
    if (table.names == NameOrigin::None) {
        table.names = NameOrigin::Definition;
        for (const std::string& name : definition->primary_key) {
            if (const auto found = std::ranges::find(columns, name, &ColumnDefinition::name);
                found != columns.end())
                table.primary_key.push_back(found - columns.begin());
        }
    }
    table.definition = std::move(definition);
}

} // namespace relaylens::binlog
