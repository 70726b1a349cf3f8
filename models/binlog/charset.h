#pragma once

#include "models/binlog/cursor.h"

#include <string>

namespace relaylens::binlog {

/// One of the server's character sets. They live as long as the program, so compare them by address.
class Charset {
public:
    /// Null if unknown.
    static const Charset* of_collation(std::uint32_t id, bool written_by_mariadb);
    static const Charset* named(std::string_view name);
    static const Charset& binary();

    std::string_view name() const { return name_; }
    bool is_binary() const { return encoding_ == Encoding::Binary; }
    bool is_utf8() const { return encoding_ == Encoding::Utf8; }
    /// Whether bytes below 0x80, in text that has no others, are ASCII.
    bool extends_ascii() const;
    /// The most bytes that a character takes.
    unsigned width() const { return width_; }

    /// Appends the UTF-8 of characters from the start of `text`, and removes them from it. Stops at the end,
    /// or after about `limit` bytes. Returns false, with `text` at the fault, for what is no character.
    bool convert(Bytes& text, std::string& utf8, std::size_t limit = std::string::npos) const;
    /// Whether `convert` would take all of `text`.
    bool accepts(Bytes text) const;

    enum class Encoding : std::uint8_t { Binary, Utf8, Ucs2, Utf16, Utf16Le, Utf32, Mapped };
    constexpr Charset(std::string_view name, Encoding encoding, unsigned width,
                      const char* iconv_name = nullptr)
        : name_(name), encoding_(encoding), width_(width), iconv_name_(iconv_name) {}

private:
    /// Calls `use` with a function that reads one character. Not for Binary and Utf8.
    bool with_reader(auto use) const;

    std::string_view name_;
    Encoding encoding_;
    unsigned width_;
    const char* iconv_name_;
};

} // namespace relaylens::binlog
