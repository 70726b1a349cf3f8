#include "models/binlog/table_definition.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace relaylens::binlog {
namespace {

std::string_view size_prefix(unsigned bytes) {
    return bytes == 1 ? "tiny" : bytes == 3 ? "medium" : bytes == 4 ? "long" : "";
}

std::string integer_type_text(const Column& column) {
    constexpr std::array<std::string_view, 9> prefixes{"", "tiny", "small", "medium", "", "", "", "", "big"};
    return fmt::format("{}int{}", prefixes[column.fixed_size],
                       column.signedness == Signedness::Unsigned ? " unsigned" : "");
}

std::string string_type_text(const Column& column) {
    const bool binary = column.charset && column.charset->is_binary();
    if (column.type == ColumnType::Null)
        return "null";
    if (column.type == ColumnType::Blob || column.type == ColumnType::CompressedBlob)
        return fmt::format("{}{}", size_prefix(column.length_size),
                           !column.charset ? "text or blob"
                           : binary        ? "blob"
                                           : "text");
    const std::string_view varying = column.type == ColumnType::Char ? "" : "var";
    if (!column.charset)
        return fmt::format("{}char({} bytes)", varying, column.max_bytes);
    return fmt::format("{}{}({})", varying, binary ? "binary" : "char",
                       column.max_bytes / column.charset->width());
}

} // namespace

std::string Column::type_text() const {
    const auto with_scale = [&](std::string_view type_name) {
        return scale == 0 ? std::string(type_name) : fmt::format("{}({})", type_name, scale);
    };
    const auto with_labels = [&](std::string_view type_name) {
        return labels.empty() ? std::string(type_name)
                              : fmt::format("{}('{}')", type_name, fmt::join(labels, "','"));
    };
    switch (kind) {
        using enum ValueKind;
    case Integer: return integer_type_text(*this);
    case Year: return "year";
    case Bit: return fmt::format("bit({})", precision);
    case Float: return "float";
    case Double: return "double";
    case Decimal: return fmt::format("decimal({},{})", precision, scale);
    case Date: return "date";
    case Time: return with_scale("time");
    case DateTime: return with_scale("datetime");
    case Timestamp: return with_scale("timestamp");
    case String: return string_type_text(*this);
    case Enum: return with_labels("enum");
    case Set: return with_labels("set");
    case Json: return "json";
    case Geometry: return "geometry";
    case Vector: return "vector";
    case Uuid: return "uuid";
    case Inet4: return "inet4";
    case Inet6: return "inet6";
    }
    std::unreachable();
}

std::string Table::names_note() const {
    if (names == NameOrigin::Log)
        return "names from the log";
    if (names == NameOrigin::Definition)
        return "names from " + definition->origin;
    return definition_problem.empty() ? "no names in the log" : "no names: " + definition_problem;
}

} // namespace relaylens::binlog
