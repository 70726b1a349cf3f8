#include "models/base/time.h"

#include "models/base/error.h"
#include "models/base/text.h"
#include "models/platform/clock.h"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <condition_variable>
#include <ctime>
#include <regex>
#include <vector>

namespace relaylens {
namespace {

using namespace std::chrono_literals;

std::optional<Duration> duration_unit(std::string_view name) {
    constexpr std::array<std::pair<std::string_view, Duration>, 6> units{{{"ms msec", 1ms},
                                                                          {"s sec secs second seconds", 1s},
                                                                          {"m min mins minute minutes", 1min},
                                                                          {"h hr hour hours", 1h},
                                                                          {"d day days", 24h},
                                                                          {"w week weeks", 168h}}};
    for (const auto& [spellings, unit] : units) {
        if (std::ranges::contains(split(spellings, ' '), name))
            return unit;
    }
    return std::nullopt;
}

std::optional<Duration> read_duration(std::string_view text) {
    constexpr double longest = 100 * 365 * 86400e6;
    static const std::regex term(R"(\s*(\d{1,15}(?:\.\d{1,9})?|\.\d{1,9})\s{0,4}([a-z]{1,8}))");
    std::string rest = lowercase(trimmed(text));
    if (rest.empty() || rest.size() > 100)
        return std::nullopt;
    double total = 0;
    for (std::smatch match; !rest.empty(); rest = match.suffix()) {
        if (!std::regex_search(rest, match, term, std::regex_constants::match_continuous))
            return std::nullopt;
        const auto unit = duration_unit(match.str(2));
        if (!unit)
            return std::nullopt;
        total += *parse_number<double>(match.str(1)) * static_cast<double>(unit->count());
    }
    return total <= longest ? std::optional(Duration(std::llround(total))) : std::nullopt;
}

/// `clock_reading` is what the local clock showed, written as if it were UTC. `zone_name`, such as
/// CEST, may be empty.
WallTime from_local_clock(std::chrono::sys_seconds clock_reading, std::string_view zone_name,
                          std::string_view text) {
    std::vector<WallTime> moments;
    for (const auto offset : {local_utc_offset(clock_reading - 24h), local_utc_offset(clock_reading + 24h)}) {
        const auto moment = clock_reading - offset;
        if (local_utc_offset(moment) == offset && !std::ranges::contains(moments, WallTime(moment)))
            moments.emplace_back(moment);
    }
    if (!zone_name.empty()) {
        std::erase_if(moments, [&](WallTime moment) {
            return !equals_ignoring_case(format_time(moment, Zone::Local, "%Z"), zone_name);
        });
        if (moments.empty())
            throw UsageError(fmt::format(
                "The zone of \"{}\" is not the local one; write it as an offset such as +01:00", text));
    }
    if (moments.size() != 1)
        throw UsageError(
            fmt::format("The local time \"{}\" {} because the clocks change; add a zone such as Z or +01:00",
                        text, moments.empty() ? "does not exist" : "occurs twice"));
    return moments.front();
}

} // namespace

WallTime wall_now() {
    return std::chrono::floor<Duration>(std::chrono::system_clock::now());
}

std::string format_time(WallTime time, Zone zone, const char* pattern) {
    const auto second = std::chrono::floor<std::chrono::seconds>(time);
    const std::tm fields = zone == Zone::Utc ? utc_fields(second) : local_fields(second);
    std::array<char, 96> text{};
    return {text.data(), std::strftime(text.data(), text.size(), pattern, &fields)};
}

std::string format_iso(WallTime time) {
    return fmt::format("{}.{:03}Z", format_time(time, Zone::Utc, "%FT%T"),
                       (time - std::chrono::floor<std::chrono::seconds>(time)) / 1ms);
}

std::string format_duration(Duration duration) {
    if (duration == 0s)
        return "0 s";
    if (duration < 999500us)
        return fmt::format("{} ms", std::chrono::round<std::chrono::milliseconds>(duration).count());
    if (duration < 59950ms)
        return fmt::format("{:.1f} s", to_seconds(duration));
    const auto whole = std::chrono::round<std::chrono::seconds>(duration);
    if (whole < 1h)
        return fmt::format("{} min {:02} s", whole / 1min, whole % 1min / 1s);
    if (whole < 48h)
        return fmt::format("{} h {:02} min", whole / 1h, whole % 1h / 1min);
    return fmt::format("{} d {} h", whole / 24h, whole % 24h / 1h);
}

Duration parse_duration(std::string_view text) {
    if (const auto duration = read_duration(text))
        return *duration;
    throw UsageError(fmt::format(
        "\"{}\" is not a duration; write a number and a unit, as in 500ms, 1s, 10m, 2h or 7d", text));
}

WallTime parse_time(std::string_view text, WallTime now, Zone zone) {
    text = trimmed(text);
    if (equals_ignoring_case(text, "now"))
        return now;
    if (const auto age = read_duration(text))
        return now - *age;
    const std::string lower = lowercase(text);
    if (const bool yesterday = lower.starts_with("yesterday "); yesterday || lower.starts_with("today ")) {
        // Counted on the calendar, since a local day may have 23 or 25 hours.
        const auto today = format_time(now, lower.ends_with("utc") ? Zone::Utc : zone, "%F");
        const auto day = parse_time(today, now, Zone::Utc) - (yesterday ? 24h : 0h);
        return parse_time(format_time(day, Zone::Utc, "%F") + lower.substr(lower.find(' ')), now, zone);
    }

    static const std::regex spelling(R"((?=\d{8}|\d{4}[-/]\d\d?[-/])(\d{4})[-/]?(\d\d?)[-/]?(\d\d?))"
                                     R"((?:(?:t| +)(\d\d?):?(\d\d)(?::?(\d\d)(?:[.,](\d{1,9}))?)?)?)"
                                     R"( *(z|[a-z]{3,5}|([+-])(\d\d)(?::?(\d\d))?)?)");
    std::smatch match;
    if (lower.size() > 100 || !std::regex_match(lower, match, spelling))
        throw UsageError(
            fmt::format("\"{}\" is not a time; write it year first, as in 2027-01-01 14:00:00 or "
                        "2027-01-01T14:00:00Z, or give an age such as 2h, or a day as in yesterday 22:00",
                        text));
    const auto field = [&](std::size_t group) { return parse_number<int>(match.str(group)).value_or(0); };
    const auto date = std::chrono::year(field(1)) / field(2) / field(3);
    if (!date.ok() || field(4) > 23 || field(5) > 59 || field(6) > 59 || field(10) > 14 || field(11) > 59)
        throw UsageError(
            fmt::format("\"{}\" is not a time: there is no such date, time of day or zone", text));

    const auto reading = std::chrono::sys_days(date) + field(4) * 1h + field(5) * 1min + field(6) * 1s;
    const Duration fraction(*parse_number<int>((match.str(7) + "000000").substr(0, 6)));
    const std::string named = match[9].matched ? "utc" : match.str(8);
    if (named.empty() ? zone == Zone::Local : named != "z" && named != "utc" && named != "gmt")
        return from_local_clock(reading, named, text) + fraction;
    const auto offset = field(10) * 1h + field(11) * 1min;
    return reading + fraction + (match.str(9) == "-" ? offset : -offset);
}

bool sleep_for(Duration duration, const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, stop, duration, [] { return false; });
    return !stop.stop_requested();
}

} // namespace relaylens
