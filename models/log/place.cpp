#include "models/log/place.h"

#include "models/base/text.h"
#include "models/log/log_name.h"

#include <fmt/format.h>

#include <filesystem>

namespace relaylens::log {
namespace {

gtid::Gtid parse_one_gtid(std::string_view text) {
    const auto set = gtid::GtidSet::parse(text);
    if (set.count() != 1)
        throw UsageError(
            fmt::format("'{}' is not one GTID. Name a single transaction, as in UUID:42.", text));
    return {set.entries()[0].origin, set.entries()[0].intervals[0].first};
}

/// "2027-01-01 14:00" ends in a colon and a number too.
bool starts_like_a_date(std::string_view text) {
    if (const auto lower = lowercase(text); lower.starts_with("today ") || lower.starts_with("yesterday "))
        return true;
    return text.size() > 10 && parse_number<unsigned>(text.substr(0, 4)) && text[4] == '-' &&
           text[7] == '-' && std::string_view(" Tt").contains(text[10]);
}

} // namespace

Place parse_place(std::string_view text, WallTime now) {
    text = trimmed(text);
    if (const auto mariadb = gtid::MariadbGtid::parse(text)) {
        // 2027-01-01 reads as both. A date has its zeros, and a GTID that looks like one is far-fetched.
        if (text.size() != 10 || text[4] != '-' || text[7] != '-' || mariadb->domain < 1970)
            return *mariadb;
    }
    const auto colon = text.rfind(':');
    if (colon != std::string_view::npos && !starts_like_a_date(text)) {
        if (gtid::Uuid::parse(trimmed(text.substr(0, text.find(':')))))
            return parse_one_gtid(text);
        const auto file = log_name(trimmed(text.substr(0, colon)));
        const auto position = parse_number<std::uint64_t>(trimmed(text.substr(colon + 1)));
        if (position && !file.empty() && !parse_number<unsigned>(file))
            return FilePosition{file, *position};
    }
    try {
        return parse_time(text, now);
    } catch (const UsageError& mistake) {
        throw UsageError(fmt::format("{}\nA place is a time, a GTID or FILE:POS.", mistake.what()));
    }
}

void Range::report_gap(const std::string& sentence) const {
    if (!on_gap)
        throw Error(sentence);
    on_gap(sentence);
}

std::string place_text(const Place& place) {
    if (const auto* time = std::get_if<WallTime>(&place))
        return format_iso(*time);
    if (const auto* position = std::get_if<FilePosition>(&place))
        return fmt::format("{}:{}", position->file, position->position);
    if (const auto* mariadb = std::get_if<gtid::MariadbGtid>(&place))
        return mariadb->text();
    return std::get<gtid::Gtid>(place).text();
}

bool surely_precedes(const Place& left, const Place& right) {
    if (left.index() != right.index())
        return false;
    if (const auto* time = std::get_if<WallTime>(&left))
        return *time < std::get<WallTime>(right);
    if (const auto* first = std::get_if<FilePosition>(&left)) {
        const auto& second = std::get<FilePosition>(right);
        if (first->file == second.file)
            return first->position < second.position;
        return std::filesystem::path(first->file).stem() == std::filesystem::path(second.file).stem() &&
               compare_log_names(first->file, second.file) < 0;
    }
    if (const auto* first = std::get_if<gtid::Gtid>(&left)) {
        const auto& second = std::get<gtid::Gtid>(right);
        return first->origin == second.origin && first->number < second.number;
    }
    const auto& first = std::get<gtid::MariadbGtid>(left);
    const auto& second = std::get<gtid::MariadbGtid>(right);
    return first.domain == second.domain && first.server_id == second.server_id &&
           first.sequence < second.sequence;
}

std::strong_ordering compare_log_names(std::string_view left, std::string_view right) {
    const auto key = [](std::string_view name) {
        const auto digits_start = name.find_last_not_of("0123456789") + 1;
        return std::tuple(name.substr(0, digits_start),
                          parse_number<std::uint64_t>(name.substr(digits_start)).value_or(0), name);
    };
    return key(left) <=> key(right);
}

} // namespace relaylens::log
