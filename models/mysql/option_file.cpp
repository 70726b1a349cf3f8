#include "models/mysql/option_file.h"

#include "models/base/error.h"
#include "models/base/text.h"
#include "models/platform/io/files.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

namespace relaylens::mysql {
namespace {

namespace fs = std::filesystem;

std::string_view without_comment(std::string_view line) {
    char quote = 0;
    bool escaped = false;
    for (std::size_t i = 0; i < line.size(); ++i) {
        const char c = line[i];
        if ((c == '\'' || c == '"') && !escaped && (!quote || quote == c))
            quote = quote ? '\0' : c;
        if (c == '#' && !quote)
            return trimmed(line.substr(0, i));
        escaped = quote && c == '\\' && !escaped;
    }
    return line;
}

std::string option_value(std::string_view text) {
    if (text.size() > 1 && (text.front() == '\'' || text.front() == '"') && text.back() == text.front())
        text = text.substr(1, text.size() - 2);
    constexpr std::string_view escapes = "ntrbs\"'\\";
    constexpr std::string_view meanings = "\n\t\r\b \"'\\";
    std::string value;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const bool escape = text[i] == '\\' && i + 1 < text.size() && escapes.contains(text[i + 1]);
        value += escape ? meanings[escapes.find(text[++i])] : text[i];
    }
    return value;
}

std::string option_name(std::string_view text) {
    auto name = lowercase(trimmed(text));
    std::ranges::replace(name, '_', '-');
    return name.starts_with("loose-") ? name.substr(6) : name;
}

class OptionFileReader {
public:
    std::vector<FileOption> options;

    bool read(const fs::path& file) {
        const auto content = read_small_file(file);
        if (!content)
            return false;
        // Whoever can write the file could redirect the login. The mysql client skips such a file too.
        if (const auto status = fs::status(file);
            is_regular_file(status) && (status.permissions() & fs::perms::others_write) != fs::perms::none)
            throw Error(fmt::format(
                "Every user can write the option file {0}, so it is not trusted. Run: chmod 600 {0}",
                file.string()));
        parse(*content, file);
        return true;
    }

    void parse(std::string_view content, const fs::path& file) {
        if (content.contains('\0'))
            throw Error(fmt::format("{} is not an option file in UTF-8.", file.string()));
        if (constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF"; content.starts_with(byte_order_mark))
            content.remove_prefix(byte_order_mark.size());
        std::optional<std::string> group;
        std::size_t number = 0;
        for (const auto range : std::views::split(content, content.contains('\n') ? '\n' : '\r')) {
            ++number;
            const auto line = trimmed(std::string_view(range));
            if (line.empty() || line.front() == '#' || line.front() == ';')
                continue;
            auto place = fmt::format("{}, line {}", file.string(), number);
            if (line.front() == '!') {
                include(trimmed(line.substr(1)), place);
            } else if (line.front() == '[') {
                if (!line.contains(']'))
                    throw Error(place + ": the group's name lacks its closing bracket.");
                group = lowercase(trimmed(line.substr(1, line.find(']') - 1)));
            } else if (!group) {
                throw Error(place + ": an option stands before any group. Put [client] above it.");
            } else {
                const auto text = without_comment(line);
                const auto equals = text.find('=');
                options.push_back({*group, option_name(text.substr(0, equals)),
                                   equals == text.npos
                                       ? std::nullopt
                                       : std::optional(option_value(trimmed(text.substr(equals + 1)))),
                                   std::move(place)});
            }
        }
    }

private:
    void include(std::string_view directive, const std::string& place) {
        const auto blank = std::min(directive.find_first_of(" \t"), directive.size());
        const auto keyword = directive.substr(0, blank);
        const fs::path target = trimmed(directive.substr(blank));
        if (keyword != "include" && keyword != "includedir")
            return;
        if (target.empty())
            throw Error(fmt::format("{}: !{} names nothing.", place, keyword));
        if (constexpr int max_includes = 200; ++includes_ > max_includes)
            throw Error(fmt::format("{}: there are more than {} includes. Does a file include itself?", place,
                                    max_includes));

        std::set<fs::path> files;
        if (keyword == "include") {
            files.insert(target);
        } else {
            std::error_code failure;
            for (const auto& entry : fs::directory_iterator(target, failure)) {
                if (entry.path().extension() == ".cnf")
                    files.insert(entry.path());
            }
            if (failure)
                throw SystemError(fmt::format("{}: cannot list {}", place, target.string()), failure);
        }
        for (const auto& file : files) {
            if (!read_access_error(file)) // As in the client: some are for the server's eyes only.
                read(file);
        }
    }

    int includes_ = 0;
};

} // namespace

std::vector<FileOption> parse_option_file(std::string_view content, const fs::path& file) {
    OptionFileReader reader;
    reader.parse(content, file);
    return std::move(reader.options);
}

std::optional<std::vector<FileOption>> read_option_file(const fs::path& file) {
    OptionFileReader reader;
    return reader.read(file) ? std::optional(std::move(reader.options)) : std::nullopt;
}

} // namespace relaylens::mysql
