#include "models/base/csv_quoting.h"

#include "models/base/text.h"

namespace relaylens {

std::string csv_field(std::string_view text) {
    std::string field;
    bool starts_cell = true;
    bool needs_quotes = false;
    for (const char c : printable(text)) {
        if (starts_cell && std::string_view("=+-@").contains(c))
            field += '\'';
        // Where the list separator is a semicolon, a spreadsheet starts a cell there, quotes or not.
        starts_cell = c == ';' || (starts_cell && (c == ' ' || c == '"'));
        needs_quotes = needs_quotes || c == ',' || c == ';' || c == '"';
        field.append(c == '"' ? 2 : 1, c);
    }
    return needs_quotes ? '"' + field + '"' : field;
}

} // namespace relaylens
