#pragma once

#include <memory>
#include <span>
#include <string_view>

namespace relaylens::log {

/// Decompresses gzip, zstd or xz piece by piece, in bounded memory. Several streams may follow each other.
class Decompressor {
public:
    static constexpr std::size_t max_magic_size = 6;

    /// For the format that a file begins with; null if it is none of the three.
    static std::unique_ptr<Decompressor> for_file(std::string_view head);

    Decompressor() = default;
    Decompressor(const Decompressor&) = delete;
    Decompressor& operator=(const Decompressor&) = delete;
    virtual ~Decompressor() = default;

    /// Takes from the front of `input` and fills the front of `output`, and shortens both by that much.
    /// Empty input means that there is no more. Throws an Error with a phrase, after shortening them.
    virtual void run(std::string_view& input, std::span<char>& output) = 0;
    /// Whether what it has taken ends with a whole stream, checksum included.
    bool is_whole() const { return whole_; }

protected:
    bool whole_ = false;
};

} // namespace relaylens::log
