#pragma once

#include "models/sql/statement_text.h"

#include <string>
#include <vector>

namespace relaylens::sql {

/// Why a replica may get another result from a statement, in the order of its text: "limit", "uuid",
/// "row_order"... What depends on the definitions of tables, views, triggers or routines is not seen.
std::vector<std::string_view> unsafe_reasons(const StatementText& statement);

/// One of those reasons as a sentence.
std::string explain_unsafe(std::string_view reason);

} // namespace relaylens::sql
