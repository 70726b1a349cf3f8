#pragma once

#include <cstring>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace relaylens {

/// Collects output for writers whose speed matters: they ask for room once, then store through a pointer.
class TextBuffer {
public:
    using Drain = std::function<void(std::string_view)>;

    /// Grows to hold everything.
    TextBuffer() = default;
    /// Hands its text to `drain` when full, whole records if it can, and grows only for one large `room`.
    TextBuffer(std::size_t capacity, Drain drain);

    /// Where to write up to `size` bytes. Pass the end of what was written to `advance_to`.
    char* room(std::size_t size) {
        if (static_cast<std::size_t>(limit_ - end_) < size) [[unlikely]]
            make_room(size);
        return end_;
    }
    void advance_to(char* end) { end_ = end; }

    void append(char character) {
        *room(1) = character;
        ++end_;
    }
    void append(std::string_view text) {
        if (static_cast<std::size_t>(limit_ - end_) <= text.size()) [[unlikely]]
            return append_in_pieces(text);
        end_ += text.copy(end_, text.size());
    }

    /// Marks the text so far as whole records.
    void end_record() { records_end_ = end_; }
    /// Forgets what follows the last whole record, so that a failure leaves no half line.
    void drop_unfinished_record() { end_ = records_end_; }

    std::string_view view() const { return {storage_.get(), end_}; }
    void clear() { end_ = records_end_ = storage_.get(); }
    /// Drains everything.
    void flush();

private:
    void make_room(std::size_t size);
    void append_in_pieces(std::string_view text);
    void drain_until(char* end);
    void reallocate(std::size_t capacity);

    Drain drain_;
    std::unique_ptr<char[]> storage_;
    char* records_end_ = nullptr;
    char* end_ = nullptr;
    char* limit_ = nullptr;
};

} // namespace relaylens
