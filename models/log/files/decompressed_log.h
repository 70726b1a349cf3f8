#pragma once

#include "models/log/files/input_stream.h"
#include "models/platform/io/spool.h"

#include <optional>
#include <shared_mutex>

namespace relaylens::log {

/// Random access to a compressed log. It is decompressed as far as it is read, into a private file without a
/// name. Any thread may use it.
class DecompressedLog {
public:
    /// All who have one file open share one copy.
    static std::shared_ptr<DecompressedLog> open(const std::filesystem::path& path);

    explicit DecompressedLog(const std::filesystem::path& path);

    /// Appends up to `size` bytes from `position`. There are fewer only at the end, or at damage.
    void read(std::uint64_t position, std::size_t size, ByteBuffer& bytes);
    /// Decompresses up to `end`, and returns how much there is by then.
    std::uint64_t extend_to(std::uint64_t end);
    /// How much of the compressed file that has taken.
    std::uint64_t stored_position() const;
    /// Throws the Error that ended decompression, if one did.
    void require_undamaged() const;

private:
    mutable std::shared_mutex mutex_;
    std::optional<InputStream> input_; ///< Empty after its end.
    std::uint64_t stored_position_ = 0;
    Spool copy_{64 << 10};
    std::exception_ptr damage_;
};

} // namespace relaylens::log
