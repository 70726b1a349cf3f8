#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

// Tests text 16 bytes at a time, with the compiler's vector types, so on any processor.
namespace relaylens {

/// Signed, so that `block < ' '` also finds what is not ASCII.
using ByteBlock = signed char __attribute__((vector_size(16)));

namespace byte_scan {

template <typename Word>
Word word_at(const char* bytes) {
    Word word;
    std::memcpy(&word, bytes, sizeof word);
    return word;
}

using Halves = std::uint64_t __attribute__((vector_size(16)));

/// Each byte of a text of 1 to 15 bytes at least once, and nothing else.
inline ByteBlock block_covering(std::string_view text) {
    const char* bytes = text.data();
    const auto size = text.size();
    if (size >= 8)
        return std::bit_cast<ByteBlock>(
            Halves{word_at<std::uint64_t>(bytes), word_at<std::uint64_t>(bytes + size - 8)});
    const auto byte = [&](std::size_t index) {
        return std::uint64_t{static_cast<std::uint8_t>(bytes[index])};
    };
    const std::uint64_t half =
        size >= 4
            ? word_at<std::uint32_t>(bytes) | std::uint64_t{word_at<std::uint32_t>(bytes + size - 4)} << 32
            : byte(0) * 0x01010101'01010000 | byte(size / 2) << 8 | byte(size - 1);
    return std::bit_cast<ByteBlock>(Halves{half, half});
}

} // namespace byte_scan

/// Whether `test`, which compares a ByteBlock, holds for any byte.
inline bool any_byte(std::string_view text, auto test) {
    using namespace byte_scan;
    ByteBlock found{};
    if (text.size() >= sizeof(ByteBlock)) {
        const char* last = text.data() + text.size() - sizeof(ByteBlock);
        for (const char* next = text.data(); next < last; next += sizeof(ByteBlock))
            found |= test(word_at<ByteBlock>(next));
        found |= test(word_at<ByteBlock>(last));
    } else if (!text.empty()) {
        found = test(block_covering(text));
    }
    const auto halves = std::bit_cast<Halves>(found);
    return (halves[0] | halves[1]) != 0;
}

/// The index of the first byte for which `test` holds, or else the size.
inline std::size_t first_byte(std::string_view text, auto test) {
    using namespace byte_scan;
    const auto first_in = [&](ByteBlock block) -> std::size_t {
        const auto halves = std::bit_cast<Halves>(ByteBlock(test(block)));
        return halves[0] != 0 ? std::countr_zero(halves[0]) / 8 : 8 + std::countr_zero(halves[1]) / 8;
    };
    std::size_t start = 0;
    for (; start + sizeof(ByteBlock) <= text.size(); start += sizeof(ByteBlock)) {
        if (const auto index = first_in(word_at<ByteBlock>(text.data() + start)); index < sizeof(ByteBlock))
            return start + index;
    }
    ByteBlock rest{};
    text.copy(reinterpret_cast<char*>(&rest), sizeof rest, start);
    return std::min(start + first_in(rest), text.size());
}

inline bool is_ascii(std::string_view text) {
    return !any_byte(text, [](ByteBlock block) { return block < 0; });
}

} // namespace relaylens
