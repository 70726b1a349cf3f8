#pragma once

#include "models/base/error.h"

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace relaylens::binlog {

static_assert(std::endian::native == std::endian::little);

/// A view into a log. Whatever is parsed from it points into the same memory, and so knows its byte range.
using Bytes = std::string_view;

/// Bytes that break the format or a limit. The message gives the cause; the Decoder adds the place.
class DecodeError : public Error {
public:
    using Error::Error;
};

template <typename Number>
Number load(const char* bytes) {
    Number number;
    std::memcpy(&number, bytes, sizeof number);
    return number;
}

/// Of at most 8 bytes.
inline std::uint64_t little_endian(Bytes bytes) {
    std::uint64_t number = 0;
    for (auto index = bytes.size(); index-- > 0;)
        number = number << 8 | static_cast<std::uint8_t>(bytes[index]);
    return number;
}

/// Of at most 8 bytes.
inline std::uint64_t big_endian(Bytes bytes) {
    std::uint64_t number = 0;
    for (const char byte : bytes)
        number = number << 8 | static_cast<std::uint8_t>(byte);
    return number;
}

constexpr std::size_t bitmap_size(std::size_t bits) {
    return (bits + 7) / 8;
}

/// In a bitmap that starts with the least significant bit.
inline bool bit_at(Bytes bitmap, std::size_t index) {
    return (bitmap[index / 8] >> (index % 8) & 1) != 0;
}

[[noreturn]] void throw_overrun(std::uint64_t wanted, std::size_t left);

/// Reads little-endian fields in order. Every read is checked, and throws DecodeError past the end.
class Cursor {
public:
    explicit Cursor(Bytes bytes) : next_(bytes.data()), end_(bytes.data() + bytes.size()) {}

    bool at_end() const { return next_ == end_; }
    std::size_t left() const { return end_ - next_; }
    const char* here() const { return next_; }
    Bytes rest() const { return {next_, end_}; }
    /// What has been read since `here()` was `start`.
    Bytes since(const char* start) const { return {start, next_}; }

    Bytes take(std::uint64_t size) {
        if (size > left()) [[unlikely]]
            throw_overrun(size, left());
        next_ += size;
        return {next_ - size, size};
    }
    Bytes take_rest() { return take(left()); }

    std::uint8_t u8() { return load<std::uint8_t>(take(1).data()); }
    std::uint16_t u16() { return load<std::uint16_t>(take(2).data()); }
    std::uint32_t u32() { return load<std::uint32_t>(take(4).data()); }
    std::uint64_t u64() { return load<std::uint64_t>(take(8).data()); }
    /// An integer of 1 to 8 bytes.
    std::uint64_t number(std::size_t size) {
        if (left() < 8) [[unlikely]]
            return little_endian(take(size));
        next_ += size;
        return load<std::uint64_t>(next_ - size) & ~std::uint64_t{0} >> (64 - 8 * size);
    }

    /// The protocol's length-encoded integer: one byte below 251, or a marker and 2, 3 or 8 bytes.
    std::uint64_t packed() {
        const auto first = u8();
        return first < 251 ? first : packed_after(first);
    }
    /// The integer of tagged GTIDs, whose first byte tells the length by its trailing one bits.
    std::uint64_t varint();

private:
    std::uint64_t packed_after(std::uint8_t marker);

    const char* next_;
    const char* end_;
};

} // namespace relaylens::binlog
