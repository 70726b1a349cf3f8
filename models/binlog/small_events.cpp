#include "models/binlog/small_events.h"

#include "models/base/digits.h"
#include "models/binlog/decimal.h"
#include "models/binlog/value_text.h"

#include <fmt/format.h>

namespace relaylens::binlog {
namespace {

std::string hex_literal_of(Bytes bytes) {
    TextBuffer digits;
    write_hex(digits, bytes);
    return fmt::format("X'{}'", digits.view());
}

std::string decimal_variable(Cursor value) {
    const auto precision = value.u8();
    const auto scale = value.u8();
    std::array<char, max_scalar_size> text;
    return {text.data(),
            write_decimal(text.data(), value.take(decimal_size(precision, scale)), precision, scale)};
}

UserVariable parse_user_variable(Cursor body, bool written_by_mariadb) {
    enum : std::uint8_t { String = 0, Real = 1, Integer = 2, Decimal = 4 };
    UserVariable variable{std::string(body.take(body.u32())), "NULL"};
    if (body.u8() != 0)
        return variable;
    const auto type = body.u8();
    const auto collation = body.u32();
    Cursor value(body.take(body.u32()));
    const bool is_unsigned = !body.at_end() && (body.u8() & 1) != 0;
    switch (type) {
    case String: {
        const Charset* charset = Charset::of_collation(collation, written_by_mariadb);
        variable.collation = collation;
        variable.literal = hex_literal_of(value.rest());
        if (charset)
            variable.literal = fmt::format("_{} {}", charset->name(), variable.literal);
        break;
    }
    case Real:
        variable.literal = fmt::to_string(std::bit_cast<double>(value.u64()));
        if (!variable.literal.contains('e'))
            variable.literal += "e0";
        break;
    case Integer:
        variable.literal = is_unsigned ? fmt::to_string(value.u64())
                                       : fmt::to_string(static_cast<std::int64_t>(value.u64()));
        break;
    case Decimal: variable.literal = decimal_variable(value); break;
    default: throw DecodeError(fmt::format("a user variable has the unknown type {}", type));
    }
    return variable;
}

} // namespace

LogPlace parse_rotate(const Event& event) {
    Cursor body(event.body);
    const auto position = body.u64();
    return {body.rest(), position};
}

LogPlace parse_heartbeat(const Event& event) {
    enum : std::uint8_t { End, File, Position };
    if (event.type() == EventType::Heartbeat)
        return {event.body, event.logged_end_position()};
    LogPlace place{{}, event.logged_end_position()};
    Cursor body(event.body);
    while (!body.at_end()) {
        const auto field = body.packed();
        if (field == End)
            break;
        const Bytes value = body.take(body.packed());
        if (field == File)
            place.file = value;
        else if (field == Position)
            place.position = Cursor(value).packed();
    }
    return place;
}

Bytes parse_rows_query(const Event& event) {
    Cursor body(event.body);
    if (event.type() == EventType::RowsQuery)
        body.u8(); // A length that overflows at 256.
    return body.rest();
}

FileBlock parse_file_block(const Event& event) {
    Cursor body(event.body);
    return {body.u32(), body.rest()};
}

XaPrepare parse_xa_prepare(const Event& event) {
    Cursor body(event.body);
    const bool one_phase = body.u8() != 0;
    const auto format_id = body.u32();
    const auto global_size = body.u32();
    const auto branch_size = body.u32();
    const Bytes global_id = body.take(global_size);
    return {one_phase, xa_id_text(format_id, global_id, body.take(branch_size))};
}

std::string xa_id_text(std::uint32_t format_id, Bytes global_id, Bytes branch) {
    return fmt::format("{},{},{}", hex_literal_of(global_id), hex_literal_of(branch), format_id);
}

std::string parse_incident(const Event& event) {
    constexpr std::uint16_t lost_events = 1;
    Cursor body(event.body);
    const auto code = body.u16();
    const std::string name = code == lost_events ? "LOST_EVENTS" : fmt::format("Incident {}", code);
    const Bytes message = body.at_end() ? Bytes() : body.take(body.u8());
    return message.empty() ? name : fmt::format("{}: {}", name, message);
}

void StatementContext::add(const Event& event, const Format& format) {
    constexpr std::uint8_t last_insert_id_code = 1;
    constexpr std::size_t max_statement_variables = 1 << 16;
    Cursor body(event.body);
    if (event.type() == EventType::UserVar) {
        if (variables.size() == max_statement_variables)
            throw DecodeError(
                fmt::format("one statement has more than {} user variables", max_statement_variables));
        variables.push_back(parse_user_variable(body, format.written_by_mariadb));
    } else if (event.type() == EventType::Rand) {
        rand_seeds = {body.u64(), body.u64()};
    } else {
        auto& id = body.u8() == last_insert_id_code ? last_insert_id : insert_id;
        id = body.u64();
    }
}

} // namespace relaylens::binlog
