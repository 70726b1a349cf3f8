#include "models/base/shell_quoting.h"

#include <algorithm>

namespace relaylens {

std::string shell_word(std::string_view text) {
    const auto is_plain = [](unsigned char c) {
        return std::isalnum(c) != 0 || std::string_view("-_./:=@,+").contains(static_cast<char>(c));
    };
    if (!text.empty() && std::ranges::all_of(text, is_plain))
        return std::string(text);
    std::string quoted = "'";
    for (const char c : text)
        quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
    return quoted + '\'';
}

} // namespace relaylens
