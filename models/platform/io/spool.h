#pragma once

#include "models/base/text_buffer.h"
#include "models/platform/io/files.h"
#include "models/platform/io/unique_fd.h"

namespace relaylens {

/// Text of any length that is held back. What outgrows `memory` goes to a private file without a
/// name, which vanishes with the process.
class Spool {
public:
    explicit Spool(std::size_t memory = 256 << 10);
    Spool(const Spool&) = delete;
    Spool& operator=(const Spool&) = delete;

    /// To append to.
    TextBuffer& text() { return buffer_; }
    std::uint64_t size() const { return stored_ + buffer_.view().size(); }
    void truncate(std::uint64_t size);

    /// Passes on a range, in pieces that end with a line where they can.
    void copy(std::uint64_t begin, std::uint64_t end, const WriteBytes& output) const;

private:
    void store(std::string_view bytes);
    std::string_view read(std::uint64_t begin, std::uint64_t end, std::string& storage) const;

    UniqueFd file_;
    std::string file_description_;
    std::uint64_t stored_ = 0;
    TextBuffer buffer_;
};

} // namespace relaylens
