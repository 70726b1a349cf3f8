#pragma once

#include "models/binlog/event.h"

#include <vector>

namespace relaylens::binlog {

/// One field of an event, for people.
struct Field {
    std::string name;      ///< "Last committed"
    std::string text;      ///< UTF-8, perhaps with control characters.
    std::string_view help; ///< A sentence on what it means; may be empty.
    Bytes bytes;           ///< Its range in `Event::bytes`.
};

/// The header, body and checksum of any event, in the order stored. Rows and the contents of a payload are
/// one field each. What cannot be read is a field too: this never throws DecodeError.
std::vector<Field> fields_of(const Event& event, const Format& format);

} // namespace relaylens::binlog
