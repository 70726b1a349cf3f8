#pragma once

#include "tests/integration/oracle/workbench.h"

#include <gtest/gtest.h>

// SELECT is the judge of what a log said.
namespace relaylens::test {

/// Every stored value of a schema, a sorted line for each row, spelled so that any difference shows.
std::string dump_of(mysql::Connection& connection, const std::string& schema);

/// Shows only the surroundings of the first difference.
testing::AssertionResult same_dump(std::string_view found, std::string_view expected);

/// Applies the changes in the output of `events --format json` to empty tables, and fails the test unless
/// that gives what SELECT returns. A value that a partial image never gave is not compared.
/// Without `schema_known`, MariaDB's UUID and INET columns are expected as bytes.
void expect_json_matches_select(mysql::Connection& connection, const std::string& schema,
                                const std::string& json_lines, bool schema_known);

/// Empties the schema's tables, undoes that, and fails the test unless all is as before.
void expect_deletion_is_undone(const Workbench& bench, const std::string& schema);

} // namespace relaylens::test
