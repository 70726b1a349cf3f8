#include "models/binlog/temporal.h"

#include "models/base/digits.h"

#include <chrono>

namespace relaylens::binlog {
namespace {

struct Date {
    std::uint64_t year = 0, month = 0, day = 0;
};

struct Clock {
    std::uint64_t hour = 0, minute = 0, second = 0;
};

void require_possible(bool possible) {
    if (!possible) [[unlikely]]
        throw DecodeError("a date or time is out of range");
}

/// With a separator after it.
char* write_pair(char* out, std::uint64_t number, char separator) {
    const auto tens = number * 103 >> 10;
    out[0] = static_cast<char>('0' + tens);
    out[1] = static_cast<char>('0' + number - 10 * tens);
    out[2] = separator;
    return out + 3;
}

/// Leaves a space at the end that it returns.
char* write_date(char* out, const Date& date) {
    require_possible(date.year <= 9999 && date.month <= 12 && date.day <= 31);
    write_pair(out, date.year / 100, 0);
    out = write_pair(out + 2, date.year % 100, '-');
    return write_pair(write_pair(out, date.month, '-'), date.day, ' ') - 1;
}

/// Leaves a point at the end that it returns.
char* write_clock(char* out, const Clock& clock) {
    require_possible(clock.hour <= 999 && clock.minute <= 59 && clock.second <= 59);
    if (clock.hour >= 100)
        *out++ = static_cast<char>('0' + clock.hour / 100);
    out = write_pair(out, clock.hour % 100, ':');
    return write_pair(write_pair(out, clock.minute, ':'), clock.second, '.') - 1;
}

char* write_date_and_clock(char* out, const Date& date, const Clock& clock) {
    return write_clock(write_date(out, date) + 1, clock);
}

/// Continues `write_clock`.
char* write_fraction(char* out, std::uint64_t microseconds, unsigned scale) {
    if (scale == 0)
        return out;
    require_possible(microseconds < 1'000'000);
    write_digits(out + 1, static_cast<std::uint32_t>(microseconds), 6);
    return out + 1 + scale;
}

char* write_sign(char* out, std::int64_t number) {
    *out = '-';
    return out + (number < 0);
}

std::uint64_t magnitude_of(std::int64_t number) {
    return number < 0 ? 0 - static_cast<std::uint64_t>(number) : number;
}

Clock clock_of_bits(std::uint64_t bits) {
    return {bits >> 12, bits >> 6 & 63, bits & 63};
}

Clock clock_of_digits(std::uint64_t digits) {
    return {digits / 10'000, digits / 100 % 100, digits % 100};
}

Clock clock_of_seconds(std::uint64_t seconds) {
    return {seconds / 3600, seconds / 60 % 60, seconds % 60};
}

/// A year has 13 months and a month 32 days, to leave room for zero.
Date date_of_days(std::uint64_t days) {
    return {days / 32 / 13, days / 32 % 13, days % 32};
}

char* write_datetime_bits(char* out, std::uint64_t bits) {
    return write_date_and_clock(out, date_of_days(bits >> 17), clock_of_bits(bits & 0x1FFFF));
}

/// Fractions are stored with two digits to a byte.
std::uint64_t microseconds_of(std::uint64_t fraction, std::size_t size) {
    return fraction * powers_of_ten[6 - 2 * size];
}

char* write_timestamp(char* out, std::uint64_t seconds, std::uint64_t microseconds, unsigned scale) {
    out = seconds == 0 && microseconds == 0 ? write_date_and_clock(out, {}, {})
                                            : write_utc(out, static_cast<std::uint32_t>(seconds));
    return write_fraction(out, microseconds, scale);
}

/// The whole value, fraction included, is one number with an offset.
char* write_time(char* out, Bytes data, unsigned scale) {
    const auto fraction_size = data.size() - 3;
    const auto number =
        static_cast<std::int64_t>(big_endian(data)) - (std::int64_t{0x80} << 8 * (data.size() - 1));
    const auto magnitude = magnitude_of(number);
    const auto whole = magnitude >> 8 * fraction_size;
    out = write_clock(write_sign(out, number), clock_of_bits(whole));
    return write_fraction(out, microseconds_of(magnitude - (whole << 8 * fraction_size), fraction_size),
                          scale);
}

/// The formats from before MySQL 5.6.
char* write_old(char* out, ColumnType type, std::uint64_t number) {
    if (type == ColumnType::OldTimestamp)
        return write_timestamp(out, number, 0, 0);
    if (type == ColumnType::OldTime) {
        const auto digits = static_cast<std::int64_t>(number << 40) >> 40;
        return write_clock(write_sign(out, digits), clock_of_digits(magnitude_of(digits)));
    }
    const auto date = number / 1'000'000;
    return write_date_and_clock(out, {date / 10'000, date / 100 % 100, date % 100},
                                clock_of_digits(number % 1'000'000));
}

/// MariaDB 5.3's formats with fractions, which count in units of the last digit.
char* write_old_with_fraction(char* out, ColumnType type, Bytes data, unsigned scale) {
    const std::uint64_t units_per_second = powers_of_ten[scale],
                        microseconds_per_unit = powers_of_ten[6 - scale];
    if (type == ColumnType::OldTimestamp)
        return write_timestamp(out, big_endian(data.substr(0, 4)),
                               big_endian(data.substr(4)) * microseconds_per_unit, scale);
    auto units = big_endian(data);
    if (type == ColumnType::OldTime) {
        const auto number = static_cast<std::int64_t>(units - units_per_second * 839 * 3600);
        units = magnitude_of(number);
        out = write_clock(write_sign(out, number), clock_of_seconds(units / units_per_second));
    } else {
        const auto seconds = units / units_per_second;
        out = write_date_and_clock(out, date_of_days(seconds / 86'400), clock_of_seconds(seconds % 86'400));
    }
    return write_fraction(out, units % units_per_second * microseconds_per_unit, scale);
}

} // namespace

char* write_utc(char* out, std::uint32_t seconds) {
    using namespace std::chrono;
    const year_month_day date(sys_days(days(seconds / 86'400)));
    return write_date_and_clock(
        out, {static_cast<unsigned>(int(date.year())), unsigned(date.month()), unsigned(date.day())},
        clock_of_seconds(seconds % 86'400));
}

char* write_temporal(char* out, const Column& column, Bytes data) {
    const unsigned scale = column.scale;
    require_possible(scale <= 6);
    const auto microseconds_after = [&](std::size_t start) {
        return microseconds_of(big_endian(data.substr(start)), data.size() - start);
    };
    switch (column.type) {
    case ColumnType::DateTime:
        out = write_datetime_bits(out, big_endian(data.substr(0, 5)) ^ 0x80'0000'0000);
        return write_fraction(out, microseconds_after(5), scale);
    case ColumnType::Timestamp:
        return write_timestamp(out, big_endian(data.substr(0, 4)), microseconds_after(4), scale);
    case ColumnType::Time: return write_time(out, data, scale);
    case ColumnType::Date:
    case ColumnType::NewDate: {
        const auto bits = little_endian(data);
        return write_date(out, {bits >> 9, bits >> 5 & 15, bits & 31});
    }
    default:
        return scale == 0 ? write_old(out, column.type, little_endian(data))
                          : write_old_with_fraction(out, column.type, data, scale);
    }
}

char* write_json_temporal(char* out, ColumnType type, std::int64_t packed) {
    const auto whole = magnitude_of(packed) >> 24;
    if (type == ColumnType::Date)
        return write_date(out, date_of_days(whole >> 17));
    out = type == ColumnType::OldTime ? write_clock(write_sign(out, packed), clock_of_bits(whole))
                                      : write_datetime_bits(out, whole);
    return write_fraction(out, magnitude_of(packed) & 0xFFFFFF, 6);
}

} // namespace relaylens::binlog
