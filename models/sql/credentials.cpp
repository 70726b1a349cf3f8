#include "models/sql/credentials.h"

#include "models/base/text.h"

#include <algorithm>

namespace relaylens::sql {
namespace {

constexpr std::string_view letters_of_keywords = "abcdefghijklmnopqrstuvwxyz_";

/// In lower-case text, the offset before which there is no credential.
std::size_t start_of_credentials(std::string_view text) {
    bool about_account = false, names_server = false, in_server_options = false;
    std::string_view previous;
    for (std::size_t start = text.find_first_of(letters_of_keywords); start != text.npos;) {
        const std::size_t end = std::min(text.find_first_not_of(letters_of_keywords, start), text.size());
        const auto word = text.substr(start, end - start);
        const auto rest = trimmed(text.substr(end));
        if (word == "identified" && about_account)
            return end;
        if (word == "password" && previous == "set" && rest.starts_with("for"))
            return std::min(text.find('=', end), text.size());
        if (word == "password" && in_server_options)
            return end;
        if ((word.ends_with("password") || word == "authentication_string") &&
            (rest.starts_with('=') || rest.starts_with("/*") || rest.starts_with("('")))
            return end;
        if (word == "mysql" && rest.starts_with("://")) // The CONNECTION of a FEDERATED table.
            return end;
        about_account = about_account || word == "user" || word == "grant" || word == "clone";
        names_server = names_server || word == "server";
        in_server_options = in_server_options || (names_server && word == "options" && rest.starts_with('('));
        previous = word;
        start = text.find_first_of(letters_of_keywords, end);
    }
    return text.size();
}

} // namespace

std::string without_credentials(std::string_view text) {
    const std::size_t kept = start_of_credentials(lowercase(text));
    return kept == text.size() ? std::string(text) : std::string(trimmed(text.substr(0, kept))) + " …";
}

} // namespace relaylens::sql
