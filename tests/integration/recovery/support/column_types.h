#pragma once

#include "app/demo/installation.h"

namespace relaylens::test::undo {

struct ColumnType {
    std::string sql;
    /// A literal. Different numbers give different bytes.
    std::string (*value)(unsigned number) = nullptr;
    /// Selects the column {0} as a literal that stores the same bytes.
    std::string_view as_literal = "QUOTE(CONVERT({0} USING utf8mb4))";
};

/// Its values are ten apart.
ColumnType integer_type();
/// Its values differ in any collation.
ColumnType code_type(std::string_view collation);
/// Types whose values differ as the server compares them.
std::vector<ColumnType> key_types();
/// Many of these have values so close that a careless comparison takes them for equal.
std::vector<ColumnType> payload_types(demo::Flavour flavour);

} // namespace relaylens::test::undo
