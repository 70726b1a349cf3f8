#include "models/log/files/log_file.h"

#include "models/binlog/memory_fault.h"
#include "models/log/files/decompressed_log.h"
#include "models/log/log_framing.h"
#include "models/log/log_name.h"

#include <fmt/format.h>

namespace relaylens::log {

LogFile::LogFile(std::filesystem::path path) : path_(std::move(path)), name_(log_name(path_)), file_(path_) {
    ByteBuffer head;
    read_bytes(0, 1024, head);
    if (Decompressor::for_file(head.view())) {
        decompressed_ = DecompressedLog::open(path_);
        read_bytes(0, 1024, head);
        if (!head.view().starts_with(binlog::file_magic))
            decompressed_->require_undamaged();
    }
    require_log(path_.native(), head.view());
}

std::uint64_t LogFile::size() const {
    return decompressed_ ? decompressed_->extend_to(0) : file_.status().size;
}

std::uint64_t LogFile::stored_position(std::uint64_t position) const {
    return decompressed_ ? decompressed_->stored_position() : position;
}

bool LogFile::deleted() const {
    return file_.status().deleted;
}

std::shared_ptr<const binlog::Format> LogFile::format() const {
    Block first;
    if (!read(first_position, first, binlog::header_size))
        return nullptr;
    try {
        return std::make_shared<const binlog::Format>(binlog::parse_format(first.bytes.view()));
    } catch (const binlog::DecodeError& fault) {
        throw binlog::LogFault(name_, first_position, fault.what());
    }
}

bool LogFile::read(std::uint64_t position, Block& block, std::size_t size) const {
    block.file = name_;
    block.position = position;
    read_bytes(position, std::max(size, binlog::header_size), block.bytes);
    std::size_t whole = whole_events_size(name_, position, block.bytes.view());
    if (whole == 0) {
        const std::size_t large = binlog::announced_size(block.bytes.view());
        if (decompressed_)
            decompressed_->extend_to(position + large);
        if (large != 0 && position + large <= this->size()) {
            try {
                read_bytes(position, large, block.bytes);
            } catch (const std::bad_alloc&) {
                throw binlog::memory_fault(name_, position);
            }
            whole = whole_events_size(name_, position, block.bytes.view());
        }
    }
    block.bytes.resize(whole);
    return whole != 0;
}

void LogFile::require_sound_end(std::uint64_t position, bool is_last_log) const {
    if (decompressed_)
        decompressed_->require_undamaged();
    // The flag is read first: a file that was closed by then has all its bytes.
    const auto first_format = format();
    const std::uint64_t end = size();
    if (end == 0)
        throw Error(fmt::format("{} is empty.", path_.native()));
    if (first_format && end < position)
        throw binlog::LogFault(name_, end, "the file has become shorter while it was being read");
    ByteBuffer head;
    read_bytes(position, binlog::header_size, head);
    const auto announced = binlog::announced_size(head.view());
    const bool has_grown = announced != 0 && position + announced <= end;
    if (!has_grown)
        require_sound_tail({name_, std::min(position, end), end - std::min(position, end), head.view()},
                           first_format.get(), is_last_log);
}

void LogFile::read_bytes(std::uint64_t position, std::size_t size, ByteBuffer& bytes) const {
    bytes.clear();
    if (decompressed_)
        return decompressed_->read(position, size, bytes);
    bytes.resize(size);
    bytes.resize(file_.read_at(position, {bytes.data(), size}));
}

} // namespace relaylens::log
