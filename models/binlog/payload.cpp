#include "models/binlog/payload.h"

#include <fmt/format.h>
#include <zstd.h>

namespace relaylens::binlog {

Payload parse_payload(const Event& event) {
    enum : std::uint8_t { End, StoredSize, Compression, InflatedSize };
    constexpr std::uint64_t zstd = 0, none = 255;
    Cursor body(event.body);
    Payload payload;
    std::optional<std::uint64_t> stored_size;
    for (auto field = body.packed(); field != End; field = body.packed()) {
        Cursor value(body.take(body.packed()));
        if (field == StoredSize) {
            stored_size = value.packed();
        } else if (field == InflatedSize) {
            payload.inflated_size = value.packed();
        } else if (field == Compression) {
            const auto method = value.packed();
            if (method != zstd && method != none)
                throw DecodeError(fmt::format("the compression method {} is unknown", method));
            payload.compressed = method == zstd;
        }
    }
    payload.data = body.take(stored_size.value_or(body.left()));
    if (!payload.compressed)
        payload.inflated_size = payload.data.size();
    return payload;
}

void PayloadReader::FreeContext::operator()(ZSTD_DCtx_s* context) const {
    ZSTD_freeDCtx(context);
}

void PayloadReader::start(const Event& payload) {
    const Payload parsed = parse_payload(payload);
    position_ = payload.position;
    window_.clear();
    unread_ = parsed.compressed ? Bytes() : parsed.data;
    input_ = parsed.compressed ? parsed.data : Bytes();
    left_to_inflate_ = parsed.compressed ? parsed.inflated_size : 0;
    if (!context_)
        context_.reset(ZSTD_createDCtx());
    if (!context_)
        throw std::bad_alloc();
    ZSTD_DCtx_reset(context_.get(), ZSTD_reset_session_only);
}

std::optional<Event> PayloadReader::next() {
    if (unread_.empty() && left_to_inflate_ == 0) {
        window_.clear();
        return std::nullopt;
    }
    if (unread_.size() < header_size)
        inflate_more(header_size);
    const std::size_t size = announced_size(unread_);
    if (unread_.size() < size)
        inflate_more(size);
    const Bytes bytes = unread_.substr(0, size);
    unread_.remove_prefix(size);
    return Event{bytes, bytes.substr(header_size), position_, true};
}

/// The window grows step by step, so a false size costs no more memory than the data really fills.
void PayloadReader::inflate_more(std::size_t wanted) {
    constexpr std::uint64_t step = 128 << 10;
    if (wanted - unread_.size() > left_to_inflate_)
        throw DecodeError("the compressed transaction ends within an event");
    std::ranges::copy(unread_, window_.data());
    window_.resize(unread_.size());
    while (window_.size() < wanted) {
        const std::size_t filled = window_.size();
        window_.resize(filled + std::min(step, left_to_inflate_));
        ZSTD_inBuffer in{input_.data(), input_.size(), 0};
        ZSTD_outBuffer out{window_.data(), window_.size(), filled};
        const std::size_t result = ZSTD_decompressStream(context_.get(), &out, &in);
        if (ZSTD_isError(result) != 0)
            throw DecodeError(
                fmt::format("the compressed transaction is damaged (zstd: {})", ZSTD_getErrorName(result)));
        if (in.pos == 0 && out.pos == filled)
            throw DecodeError("the compressed transaction holds less than it claims");
        input_.remove_prefix(in.pos);
        left_to_inflate_ -= out.pos - filled;
        window_.resize(out.pos);
    }
    unread_ = window_.view();
}

} // namespace relaylens::binlog
