#pragma once

#include <string>
#include <string_view>

namespace relaylens::sql {

/// A statement, its beginning, or a message that quotes one, up to its first password or password hash:
/// "CREATE USER 'ann'@'%' IDENTIFIED …". For wherever a statement is shown that nobody asked to see.
/// Messages do not escape what they quote, so quotes are not followed, and all that comes later goes too.
std::string without_credentials(std::string_view text);

} // namespace relaylens::sql
