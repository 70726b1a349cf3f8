#include "models/base/text_buffer.h"

#include <algorithm>

namespace relaylens {

TextBuffer::TextBuffer(std::size_t capacity, Drain drain) : drain_(std::move(drain)) {
    reallocate(capacity);
}

void TextBuffer::flush() {
    drain_until(end_);
}

void TextBuffer::make_room(std::size_t size) {
    const auto lacks_room = [&] { return static_cast<std::size_t>(limit_ - end_) < size; };
    if (drain_) {
        drain_until(records_end_);
        if (lacks_room())
            flush();
    }
    if (lacks_room())
        reallocate(std::max({view().size() + size, 2 * view().size(), std::size_t{256}}));
}

void TextBuffer::append_in_pieces(std::string_view text) {
    constexpr std::size_t piece_size = 1 << 16;
    while (!text.empty()) {
        const auto piece = text.substr(0, piece_size);
        advance_to(std::ranges::copy(piece, room(piece.size())).out);
        text.remove_prefix(piece.size());
    }
}

void TextBuffer::drain_until(char* end) {
    if (end == storage_.get())
        return;
    drain_({storage_.get(), end});
    end_ = std::copy(end, end_, storage_.get());
    records_end_ = storage_.get();
}

void TextBuffer::reallocate(std::size_t capacity) {
    auto larger = std::make_unique_for_overwrite<char[]>(capacity);
    records_end_ = larger.get() + (records_end_ - storage_.get());
    end_ = std::copy(storage_.get(), end_, larger.get());
    limit_ = larger.get() + capacity;
    storage_ = std::move(larger);
}

} // namespace relaylens
