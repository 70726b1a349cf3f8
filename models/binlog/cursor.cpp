#include "models/binlog/cursor.h"

#include <fmt/format.h>

namespace relaylens::binlog {

void throw_overrun(std::uint64_t wanted, std::size_t left) {
    throw DecodeError(fmt::format("a field needs {} bytes, but only {} are left", wanted, left));
}

std::uint64_t Cursor::packed_after(std::uint8_t marker) {
    switch (marker) {
    case 0xfc: return u16();
    case 0xfd: return number(3);
    case 0xfe: return u64();
    default: throw DecodeError(fmt::format("no length starts with the byte {:#x}", marker));
    }
}

std::uint64_t Cursor::varint() {
    const auto first = u8();
    const int more = std::countr_one(first);
    if (more == 8)
        return u64();
    const std::uint64_t low = first >> (more + 1);
    return more == 0 ? low : low | number(more) << (7 - more);
}

} // namespace relaylens::binlog
