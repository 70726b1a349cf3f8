#include "models/report/changes/transaction_text.h"

#include "models/base/digits.h"
#include "models/binlog/temporal.h"
#include "models/binlog/value_text.h"

namespace relaylens::report {

void TransactionText::write_id(TextBuffer& out, const binlog::TransactionId& id) {
    if (const auto* mysql = std::get_if<gtid::Gtid>(&id)) {
        if (origin_text_.empty() || mysql->origin != origin_) {
            origin_ = mysql->origin;
            origin_text_ = origin_.text() + ':';
        }
        out.append(origin_text_);
        out.advance_to(write_signed(out.room(max_number_size), mysql->number));
    } else if (const auto* mariadb = std::get_if<gtid::MariadbGtid>(&id)) {
        char* next = write_unsigned(out.room(3 * max_number_size), mariadb->domain);
        *next++ = '-';
        next = write_unsigned(next, mariadb->server_id);
        *next++ = '-';
        out.advance_to(write_unsigned(next, mariadb->sequence));
    }
}

void TransactionText::write_time(TextBuffer& out, WallTime time, char separator) {
    constexpr std::size_t date_size = 10;
    const auto microseconds = time.time_since_epoch().count();
    char* next = out.room(binlog::max_scalar_size);
    if (const auto second = microseconds / 1'000'000; second != second_) {
        second_ = second;
        binlog::write_utc(next, static_cast<std::uint32_t>(second));
        std::memcpy(second_text_.data(), next, second_text_.size());
    }
    std::memcpy(next, second_text_.data(), second_text_.size());
    next[date_size] = separator;
    next += second_text_.size();
    *next++ = '.';
    out.advance_to(write_digits(next, static_cast<std::uint32_t>(microseconds % 1'000'000), 6));
}

} // namespace relaylens::report
