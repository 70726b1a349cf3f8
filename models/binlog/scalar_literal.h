#pragma once

#include "models/binlog/value_text.h"

namespace relaylens::binlog {

/// What `write_scalar` writes, in single quotes unless it is a number.
inline void write_scalar_literal(TextBuffer& out, const Value& value) {
    const bool quoted = value.column->kind > ValueKind::Decimal;
    char* next = out.room(max_scalar_size + 2);
    *next = '\'';
    next = write_scalar(next + quoted, value);
    *next = '\'';
    out.advance_to(next + quoted);
}

} // namespace relaylens::binlog
