#include "models/sql/folded.h"

#include "models/base/text.h"

#include <simdutf.h>
#include <utf8proc.h>

namespace relaylens::sql {

std::string folded(std::string_view text) {
    if (simdutf::validate_ascii(text.data(), text.size()) ||
        !simdutf::validate_utf8(text.data(), text.size()))
        return lowercase(text);
    std::u32string letters(text.size(), 0);
    letters.resize(simdutf::convert_valid_utf8_to_utf32(text.begin(), text.size(), letters.data()));
    for (auto& letter : letters)
        letter = utf8proc_tolower(static_cast<utf8proc_int32_t>(letter));
    std::string result(4 * letters.size(), 0);
    result.resize(simdutf::convert_valid_utf32_to_utf8(letters.data(), letters.size(), result.data()));
    return result;
}

} // namespace relaylens::sql
