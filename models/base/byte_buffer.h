#pragma once

#include <cstdlib>
#include <memory>
#include <new>
#include <string_view>

namespace relaylens {

/// Bytes that are read or inflated into place. Unlike a string, it does not clear memory before use, and
/// growing a large one does not hold the old and the new copy at once.
class ByteBuffer {
public:
    ByteBuffer() = default;
    ByteBuffer(ByteBuffer&& other) noexcept { swap(other); }
    ByteBuffer& operator=(ByteBuffer&& other) noexcept {
        swap(other);
        return *this;
    }
    ~ByteBuffer() { std::free(data_); }

    char* data() { return data_; }
    std::size_t size() const { return size_; }
    bool empty() const { return size_ == 0; }
    std::string_view view() const { return {data_, size_}; }

    /// Keeps what fits. New bytes have no defined value.
    void resize(std::size_t size) {
        if (size > capacity_)
            reallocate(size + size / 2);
        size_ = size;
    }
    void append(std::string_view bytes) {
        resize(size_ + bytes.size());
        bytes.copy(data_ + size_ - bytes.size(), bytes.size());
    }
    /// Also gives back the memory that one huge event took.
    void clear() {
        constexpr std::size_t worth_keeping = 4 << 20;
        size_ = 0;
        if (capacity_ > worth_keeping)
            *this = ByteBuffer();
    }

private:
    void reallocate(std::size_t capacity) {
        void* moved = std::realloc(data_, capacity);
        if (!moved)
            throw std::bad_alloc();
        data_ = static_cast<char*>(moved);
        capacity_ = capacity;
    }
    void swap(ByteBuffer& other) noexcept {
        std::swap(data_, other.data_);
        std::swap(size_, other.size_);
        std::swap(capacity_, other.capacity_);
    }

    char* data_ = nullptr;
    std::size_t size_ = 0;
    std::size_t capacity_ = 0;
};

} // namespace relaylens
