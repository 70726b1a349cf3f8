#pragma once

#include "models/base/byte_buffer.h"
#include "models/log/files/decompressor.h"
#include "models/platform/io/open_file.h"

#include <exception>
#include <filesystem>
#include <stop_token>

namespace relaylens::log {

/// The bytes of a file, a pipe or standard input ("-") from first to last, decompressed if they are gzip,
/// zstd or xz.
class InputStream {
public:
    explicit InputStream(const std::filesystem::path& path);

    /// What messages call it.
    const std::string& label() const { return label_; }

    /// Waits for more, and appends up to `max_size` bytes of it. False at the end. Throws Cancelled, or an
    /// Error once all before the damage has been returned.
    bool read(ByteBuffer& bytes, std::size_t max_size, const std::stop_token& stop);
    /// How far it has read in what is stored.
    std::uint64_t stored_position() const { return received_ - unused_.size(); }

private:
    void find_format(const std::stop_token& stop);
    std::size_t decompress(std::span<char> room, const std::stop_token& stop);
    std::size_t receive(std::span<char> room, const std::stop_token& stop);

    std::string label_;
    OpenFile file_;
    std::unique_ptr<Decompressor> decompressor_;
    ByteBuffer stored_;
    std::string_view unused_; ///< The end of `stored_`.
    std::uint64_t received_ = 0;
    bool ended_ = false;
    std::exception_ptr damage_;
};

/// The first `size` bytes that an InputStream gives, or all if there are fewer. Throws Error.
std::string read_head(const std::filesystem::path& file, std::size_t size);

/// Whether it is "-", a named pipe or a device.
bool is_pipe(const std::filesystem::path& path);
/// Whether it is a file that holds gzip, zstd or xz, whatever its name.
bool is_compressed(const std::filesystem::path& path);

} // namespace relaylens::log
