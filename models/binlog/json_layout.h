#pragma once

#include "models/binlog/input_limits.h"
#include "models/binlog/json.h"

// How binary JSON is stored, for the files that read and write it.
namespace relaylens::binlog::json_layout {

enum TypeCode : std::uint8_t {
    SmallObject = 0,
    LargeObject = 1,
    SmallArray = 2,
    LargeArray = 3,
    Literal = 4, ///< Its byte is 0 for null, 1 for true and 2 for false.
    Int16 = 5,
    Uint16 = 6,
    Int32 = 7,
    Uint32 = 8,
    Int64 = 9,
    Uint64 = 10,
    Double = 11,
    String = 12,
    Opaque = 15,
};

[[noreturn]] void throw_damaged(std::string_view what);
[[noreturn]] void throw_too_deep();

/// Of a Literal or a number.
constexpr std::size_t fixed_size(std::uint8_t type) {
    return type == Literal ? 1 : type <= Uint16 ? 2 : type <= Uint32 ? 4 : 8;
}

/// Whether the value stands in place of its offset, which is `width` bytes wide.
constexpr bool is_inlined(std::uint8_t type, std::size_t width) {
    return type >= Literal && type <= (width == 4 ? Uint32 : Uint16);
}

/// A length with seven bits to a byte, then that many bytes.
inline Bytes take_counted(Cursor& cursor) {
    std::uint64_t size = 0;
    for (unsigned shift = 0; shift < 35; shift += 7) {
        const auto byte = cursor.u8();
        size |= std::uint64_t{byte & 0x7FU} << shift;
        if (byte < 0x80)
            return cursor.take(size);
    }
    throw_damaged("a length has no end");
}

/// An object or array: its count and size, an offset and length for each key, a type and offset for each
/// value, then the keys and values. An update in place leaves gaps, so only the offsets can be trusted.
class Container {
public:
    explicit Container(const JsonNode& node)
        : is_object_(node.type_code() <= LargeObject), width_(node.type_code() % 2 == 0 ? 2 : 4) {
        Cursor cursor(node.bytes());
        count_ = number_at(cursor.take(width_).data());
        bytes_ = Cursor(node.bytes()).take(number_at(cursor.take(width_).data()));
        values_start_ = 2 * width_ + (is_object_ ? count_ * (width_ + 2) : 0);
        if (header_size() > bytes_.size()) [[unlikely]]
            throw_damaged("an object or array is too small for its members");
    }

    bool is_object() const { return is_object_; }
    std::size_t count() const { return count_; }
    Bytes bytes() const { return bytes_; }
    std::size_t header_size() const { return values_start_ + count_ * (1 + width_); }

    std::string_view key(std::size_t index) const {
        const char* entry = bytes_.data() + 2 * width_ + index * (width_ + 2);
        return Cursor(from_offset_at(entry)).take(load<std::uint16_t>(entry + width_));
    }
    JsonNode child(std::size_t index) const {
        const char* entry = bytes_.data() + values_start_ + index * (1 + width_);
        const auto type = static_cast<std::uint8_t>(*entry);
        return {type, is_inlined(type, width_) ? Bytes(entry + 1, width_) : from_offset_at(entry + 1)};
    }

private:
    std::size_t number_at(const char* field) const {
        return width_ == 2 ? load<std::uint16_t>(field) : load<std::uint32_t>(field);
    }
    Bytes from_offset_at(const char* field) const {
        const auto offset = number_at(field);
        if (offset < values_start_ || offset > bytes_.size()) [[unlikely]]
            throw_damaged("an offset points outside its object or array");
        return {bytes_.data() + offset, bytes_.size() - offset};
    }

    bool is_object_;
    std::size_t width_;
    std::size_t count_;
    std::size_t values_start_;
    Bytes bytes_;
};

/// Bounds a walk over a document. Members that share their bytes could make a small one endless.
class WalkBudget {
public:
    explicit WalkBudget(const JsonNode& root) : unspent_(root.bytes().size()) {}

    void enter(const Container& container, int depth) {
        if (depth > max_json_depth) [[unlikely]]
            throw_too_deep();
        spend(container.header_size());
    }
    void spend(std::size_t size) {
        if (size > unspent_) [[unlikely]]
            throw_damaged("its members overlap");
        unspent_ -= size;
    }

private:
    std::size_t unspent_;
};

} // namespace relaylens::binlog::json_layout
