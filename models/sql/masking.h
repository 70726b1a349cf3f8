#pragma once

#include "models/sql/statement_text.h"

#include <string>
#include <string_view>

// Takes row values out of text that is stored or sent elsewhere. In doubt, more goes rather than less.
namespace relaylens::sql {

/// A message, on one line, up to the first thing that may be a value: "Duplicate entry …".
/// Servers neither escape nor always close the quotes around a value, so nothing after one can be trusted.
std::string mask_message(std::string_view message);

/// SQL without its comments and with ? for each literal: "UPDATE t SET a = ? WHERE id = ?".
/// It ends, with "…", at a string that is cut off or whose end depends on a mode that is not known.
std::string mask_sql(std::string_view text, Mode mode = {});

} // namespace relaylens::sql
