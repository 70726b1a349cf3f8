#pragma once

#include "models/base/error.h"
#include "models/base/text_buffer.h"

// Literals for a script that has set utf8mb4 and allows backslash escapes. Each stays on one line and passes
// through the mysql client unchanged.
namespace relaylens::recovery {

/// Why a script cannot be exact. SqlScript adds the place.
class Inexact : public Error {
public:
    using Error::Error;
};

/// A value past this size is written twice rather than kept in memory.
constexpr std::size_t long_value_size = 1 << 18;

/// X'00FF'
void write_bytes_literal(TextBuffer& out, std::string_view bytes);
/// In quotes if it is UTF-8 that can be read there; else _utf8mb4 X'1B'.
void write_text_literal(TextBuffer& out, std::string_view utf8);
/// The same for valid UTF-8 that is too long to hold. `produce` is called twice.
void write_long_text_literal(TextBuffer& out, const std::function<void(TextBuffer&)>& produce);
/// With an exponent, so that the server does not take it for a DECIMAL.
void write_double_literal(TextBuffer& out, double number);

/// In backticks. Throws Inexact for a name that the client would alter.
std::string script_name(std::string_view name);

} // namespace relaylens::recovery
