#include "models/binlog/inflate.h"

#include "models/base/text.h"
#include "models/binlog/input_limits.h"

#include <fmt/format.h>
#include <libdeflate.h>

#include <memory>

namespace relaylens::binlog {

Deflated::Deflated(Bytes stored) {
    constexpr std::size_t best_ratio = 1032;
    Cursor cursor(stored);
    const auto header = cursor.u8();
    if ((header & 0xf0) != 0x80)
        throw DecodeError(fmt::format("the compression method {:#x} is unknown", header));
    raw_ = (header & 0x08) != 0;
    size_ = big_endian(cursor.take(header & 0x07));
    stream_ = cursor.rest();
    if (size_ > max_event_size || size_ > stream_.size() * best_ratio)
        throw DecodeError(fmt::format("{} of compressed data claim to hold {}", format_bytes(stream_.size()),
                                      format_bytes(size_)));
}

void Deflated::inflate_into(char* out) const {
    thread_local const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)>
        inflater(libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
    if (!inflater)
        throw std::bad_alloc();
    const auto inflate = raw_ ? libdeflate_deflate_decompress : libdeflate_zlib_decompress;
    if (inflate(inflater.get(), stream_.data(), stream_.size(), out, size_, nullptr) != LIBDEFLATE_SUCCESS)
        throw DecodeError("the compressed data is damaged");
}

} // namespace relaylens::binlog
