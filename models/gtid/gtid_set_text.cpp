#include "models/base/error.h"
#include "models/base/text.h"
#include "models/base/utf8.h"
#include "models/gtid/gtid_set.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

namespace relaylens::gtid {
namespace {

[[noreturn]] void refuse_part(std::string_view part, std::string_view expected) {
    throw UsageError(fmt::format("Not a GTID set: \"{}\" should be {}", beginning_of(part, 80), expected));
}

std::string_view without_printed_newline(std::string_view text) {
    return text.starts_with("\\n") ? trimmed(text.substr(2)) : text;
}

std::string parse_tag(std::string_view text) {
    constexpr std::size_t max_tag = 32;
    std::string tag = lowercase(text);
    if (tag.size() > max_tag || tag.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != tag.npos)
        refuse_part(text, "a number, a range, or a tag of at most 32 letters, digits and underscores");
    return tag;
}

Interval parse_interval(std::string_view text) {
    const auto dash = text.find('-');
    const auto first = parse_number<std::int64_t>(trimmed(text.substr(0, dash)));
    const auto last = dash == text.npos ? first : parse_number<std::int64_t>(trimmed(text.substr(dash + 1)));
    if (!first || !last || *first < 1 || *last < *first || *last == std::numeric_limits<std::int64_t>::max())
        refuse_part(text, "a number from 1, or an ascending range such as 5-9");
    return {*first, *last};
}

} // namespace

GtidSet GtidSet::parse(std::string_view text) {
    GtidSet set;
    for (const auto group : split(text, ',')) {
        const auto parts = split(without_printed_newline(group), ':');
        const auto uuid = parts.empty() ? std::nullopt : Uuid::parse(parts.front());
        if (!uuid)
            refuse_part(parts.empty() ? group : parts.front(), "a server UUID");
        Origin origin{*uuid, {}};
        for (const auto part : std::span(parts).subspan(1)) {
            if (part.front() >= '0' && part.front() <= '9')
                set.add(origin, parse_interval(part));
            else
                origin.tag = parse_tag(part);
        }
    }
    return set;
}

std::string GtidSet::text() const {
    std::string out;
    const Uuid* previous = nullptr;
    for (const auto& [origin, intervals] : entries_) {
        if (!previous || *previous != origin.uuid)
            out += (previous ? "," : "") + origin.uuid.text();
        previous = &origin.uuid;
        if (!origin.tag.empty())
            out += ':' + origin.tag;
        for (const auto [first, last] : intervals) {
            fmt::format_to(std::back_inserter(out), ":{}", first);
            if (last != first)
                fmt::format_to(std::back_inserter(out), "-{}", last);
        }
    }
    return out;
}

} // namespace relaylens::gtid
