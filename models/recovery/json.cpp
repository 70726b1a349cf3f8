#include "models/recovery/json.h"

#include "models/base/digits.h"
#include "models/base/text.h"
#include "models/binlog/valid_utf8.h"
#include "models/recovery/literal.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace relaylens::recovery {
namespace {

using binlog::ColumnType;
using binlog::JsonNode;
using binlog::json_layout::Container;
using binlog::json_layout::WalkBudget;
using Kind = JsonNode::Kind;

/// A statement can read a temporary table only once, so each value takes a carrier.
constexpr unsigned max_carriers = 500;

/// The server's parser rounds correctly only where one division of exact numbers gives the result.
bool parses_exactly(double number) {
    char text[max_number_size];
    char* end = write_shortest(text, number);
    return end - text <= 14 && std::find(text, end, 'e') == end && (number != 0 || text[0] != '-');
}

std::string_view function_for(const binlog::JsonDiff& diff) {
    using enum binlog::JsonDiff::Operation;
    if (diff.operation == Insert)
        return diff.path.ends_with(']') ? "JSON_ARRAY_INSERT(" : "JSON_INSERT(";
    return diff.operation == Replace ? "JSON_REPLACE(" : "JSON_REMOVE(";
}

/// MySQL 8 turns every 32 hours into 24 when it stores a TIME inside JSON. The expression asks the server
/// whether it does, makes up for it, and has the value stored at once, after which it stays as it is.
std::string time_expression(std::string_view time) {
    constexpr unsigned max_days = 25;
    const auto sign = time.substr(0, time.starts_with('-') ? 1 : 0);
    const auto rest = time.substr(time.find(':'));
    const auto hours = parse_number<unsigned>({sign.end(), rest.begin()}).value();
    const auto days = std::min(hours / 24, max_days);
    if (hours < 32 || hours - 24 * days >= 32)
        return fmt::format("CAST('{}' AS TIME(6))", time);
    return fmt::format(
        "(SELECT v FROM (SELECT CAST(CAST(IF(CAST(TIME'32:00:00' AS JSON) LIKE '\"32%', '{}', '{}{}{}') "
        "AS TIME(6)) AS JSON) AS v LIMIT 1) AS kept)",
        time, sign, hours + 8 * days, rest);
}

/// The type of a column that gives JSON this opaque value.
std::string carrier_type(const JsonNode::Opaque& opaque) {
    constexpr std::uint8_t tiny_blob = 249, medium_blob = 250, long_blob = 251;
    switch (opaque.type) {
    case std::to_underlying(ColumnType::Bit): return fmt::format("BIT({})", 8 * opaque.data.size());
    case std::to_underlying(ColumnType::Char): return fmt::format("BINARY({})", opaque.data.size());
    case std::to_underlying(ColumnType::Year): return "YEAR";
    case std::to_underlying(ColumnType::OldTimestamp): return "TIMESTAMP(6)";
    case tiny_blob: return "TINYBLOB";
    case medium_blob: return "MEDIUMBLOB";
    case long_blob: return "LONGBLOB";
    case std::to_underlying(ColumnType::Blob): return opaque.data.size() <= UINT16_MAX ? "BLOB" : "LONGBLOB";
    default:
        throw Inexact(
            fmt::format("a JSON value holds a value of type {}, which SQL cannot spell", opaque.type));
    }
}

} // namespace

void JsonExpressions::start_statement(std::string_view schema, Pass pass) {
    pass_ = pass;
    schema_ = schema;
    carriers_used_ = 0;
    fills_.clear();
}

std::string JsonExpressions::take_carrier_definitions() {
    return std::exchange(definitions_, {}) | std::views::join | std::ranges::to<std::string>();
}

/// Whether parsing its text gives the same value and types. It also checks the depth and the offsets, which
/// all that follows relies on.
bool JsonExpressions::survey(const JsonNode& node, WalkBudget& budget, int depth) {
    const auto is_text = [&](std::string_view text) {
        budget.spend(text.size());
        return binlog::is_valid_utf8(text);
    };
    switch (node.kind()) {
    case Kind::Object:
    case Kind::Array: break;
    case Kind::Signed: return node.as_signed() <= INT32_MAX;
    case Kind::Unsigned: return node.as_unsigned() > INT64_MAX;
    case Kind::Double: return parses_exactly(node.as_double());
    case Kind::String: return is_text(node.as_string());
    case Kind::Opaque: budget.spend(node.as_opaque().data.size()); return false;
    default: return true;
    }
    const Container container(node);
    budget.enter(container, depth + 1);
    const std::size_t number = as_text_.size();
    as_text_.push_back(false);
    bool survives = true;
    for (std::size_t index = 0; index < container.count(); ++index) {
        survives &= !container.is_object() || is_text(container.key(index));
        survives &= survey(container.child(index), budget, depth + 1);
    }
    if (survives) {
        as_text_.resize(number);
        as_text_.push_back(true);
    }
    return survives;
}

void JsonExpressions::write_as_text(TextBuffer& out, const JsonNode& node) {
    if (pass_ == Pass::Rehearsal)
        return;
    const auto produce = [&](TextBuffer& text) {
        binlog::write_json(text, node, binlog::JsonSpacing::AsServer);
    };
    if (node.own_bytes().size() > long_value_size)
        return write_long_text_literal(out, produce);
    text_.clear();
    produce(text_);
    write_text_literal(out, text_.view());
}

void JsonExpressions::write(TextBuffer& out, binlog::Bytes document) {
    const auto root = JsonNode::root(document);
    WalkBudget budget(root);
    as_text_.clear();
    next_container_ = 1;
    out.append("CAST(");
    if (survey(root, budget, 0)) {
        write_as_text(out, root);
    } else if (root.kind() == Kind::String) {
        out.append("JSON_EXTRACT(JSON_ARRAY(");
        write_constructor(out, root);
        out.append("), '$[0]')");
    } else {
        write_constructor(out, root);
    }
    out.append(" AS JSON)");
}

void JsonExpressions::write_diffs(TextBuffer& out, std::string_view column, binlog::Bytes diffs) {
    const auto steps = binlog::parse_json_diffs(diffs);
    for (const auto& step : steps | std::views::reverse)
        out.append(function_for(step));
    out.append(column);
    for (const auto& step : steps) {
        out.append(", ");
        write_text_literal(out, step.path);
        if (step.operation != binlog::JsonDiff::Operation::Remove) {
            out.append(", ");
            write(out, step.document);
        }
        out.append(')');
    }
}

void JsonExpressions::write_node(TextBuffer& out, const JsonNode& node) {
    const auto kind = node.kind();
    if (kind >= Kind::Signed || (kind <= Kind::Array && !as_text_[next_container_++]))
        return write_constructor(out, node);
    out.append("CAST(");
    write_as_text(out, node);
    out.append(" AS JSON)");
}

void JsonExpressions::write_constructor(TextBuffer& out, const JsonNode& node) {
    switch (node.kind()) {
    case Kind::Signed: return out.advance_to(write_signed(out.room(max_number_size), node.as_signed()));
    case Kind::Unsigned: return out.append(fmt::format("CAST({} AS UNSIGNED)", node.as_unsigned()));
    case Kind::Double: return write_double_literal(out, node.as_double());
    case Kind::String: return write_text_literal(out, node.as_string());
    case Kind::Opaque: return write_opaque(out, node.as_opaque());
    default: break;
    }
    const Container container(node);
    const bool is_object = container.is_object();
    out.append(is_object ? "JSON_OBJECT(" : "JSON_ARRAY(");
    for (std::size_t index = 0; index < container.count(); ++index) {
        out.append(index == 0 ? "" : ", ");
        if (is_object) {
            write_text_literal(out, container.key(index));
            out.append(", ");
        }
        write_node(out, container.child(index));
    }
    out.append(')');
}

void JsonExpressions::write_opaque(TextBuffer& out, const JsonNode::Opaque& opaque) {
    const auto cast_to = [&](std::string_view type) {
        out.append(fmt::format("CAST('{}' AS {})", opaque.text(), type));
    };
    switch (static_cast<ColumnType>(opaque.type)) {
    case ColumnType::Decimal: {
        const auto text = opaque.text();
        return text.contains('.') ? out.append(text) : cast_to("DECIMAL(65)");
    }
    case ColumnType::Date: return cast_to("DATE");
    case ColumnType::OldTime: return out.append(time_expression(opaque.text()));
    case ColumnType::OldDateTime: return cast_to("DATETIME(6)");
    case ColumnType::Varchar: out.append("_binary "); return write_bytes_literal(out, opaque.data);
    case ColumnType::Bit:
        // No column holds these. On MySQL 5.7 a bare literal has this type.
        if (opaque.data.empty() || opaque.data.size() > 8)
            return write_bytes_literal(out, opaque.data);
        [[fallthrough]];
    default: return write_carried(out, opaque);
    }
}

void JsonExpressions::write_carried(TextBuffer& out, const JsonNode::Opaque& opaque) {
    const auto type = carrier_type(opaque);
    if (++carriers_used_ > max_carriers)
        throw Inexact(
            fmt::format("a row has more than {} BIT, BLOB and TIMESTAMP values inside JSON", max_carriers));
    const auto table = fmt::format("{}.`relaylens {} {}`", schema_, lowercase(type), carriers_used_);
    definitions_.insert(fmt::format(
        "CREATE TEMPORARY TABLE IF NOT EXISTS {} (id INT PRIMARY KEY, v {} NULL) ENGINE = InnoDB;\n", table,
        type));
    TextBuffer literal;
    if (type == "TIMESTAMP(6)" || type == "YEAR")
        write_text_literal(literal, type == "YEAR" ? std::string(opaque.data) : opaque.text());
    else
        write_bytes_literal(literal, opaque.data);
    fills_ += fmt::format("REPLACE INTO {} VALUES (1, {}); ", table, literal.view());
    out.append(fmt::format("(SELECT CAST(v AS JSON) FROM {})", table));
}

} // namespace relaylens::recovery
