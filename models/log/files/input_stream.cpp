#include "models/log/files/input_stream.h"

#include "models/base/error.h"

#include <fmt/format.h>

#include <fstream>

namespace relaylens::log {

InputStream::InputStream(const std::filesystem::path& path)
    : label_(path == "-" ? "Standard input" : path.native()),
      file_(path == "-" ? OpenFile::standard_input() : OpenFile(path)) {}

bool InputStream::read(ByteBuffer& bytes, std::size_t max_size, const std::stop_token& stop) {
    if (received_ == 0)
        find_format(stop);
    const std::size_t filled = bytes.size();
    bytes.resize(filled + max_size);
    const std::span room(bytes.data() + filled, max_size);
    bytes.resize(filled); // The room stays, but is not counted if reading fails.
    std::size_t count = 0;
    if (decompressor_) {
        count = decompress(room, stop);
    } else if (unused_.empty()) {
        count = receive(room, stop);
    } else {
        count = unused_.copy(room.data(), room.size());
        unused_.remove_prefix(count);
    }
    bytes.resize(filled + count);
    return count != 0;
}

void InputStream::find_format(const std::stop_token& stop) {
    stored_.resize(64 << 10);
    const std::span magic(stored_.data(), Decompressor::max_magic_size);
    while (received_ < magic.size() && !ended_)
        receive(magic.subspan(received_), stop);
    unused_ = stored_.view().substr(0, received_);
    decompressor_ = Decompressor::for_file(unused_);
}

std::size_t InputStream::decompress(std::span<char> room, const std::stop_token& stop) {
    std::span<char> left = room;
    while (!damage_ && left.size() == room.size()) {
        if (unused_.empty())
            unused_ = stored_.view().substr(0, receive({stored_.data(), stored_.size()}, stop));
        try {
            decompressor_->run(unused_, left);
            if (ended_ && unused_.empty() && left.size() == room.size()) {
                if (decompressor_->is_whole())
                    return 0;
                throw Error("its compressed data is cut off");
            }
        } catch (const Error& cause) {
            damage_ = std::make_exception_ptr(
                Error(fmt::format("{} cannot be read to its end: {}.", label_, cause.what())));
        }
    }
    if (left.size() == room.size())
        std::rethrow_exception(damage_);
    return room.size() - left.size();
}

std::size_t InputStream::receive(std::span<char> room, const std::stop_token& stop) {
    const std::size_t count = ended_ ? 0 : file_.read(room, stop);
    received_ += count;
    ended_ = count == 0;
    return count;
}

std::string read_head(const std::filesystem::path& file, std::size_t size) {
    InputStream input(file);
    ByteBuffer head;
    while (head.size() < size && input.read(head, size - head.size(), {})) {
    }
    return std::string(head.view());
}

bool is_pipe(const std::filesystem::path& path) {
    std::error_code unreadable;
    return path == "-" || is_other(status(path, unreadable));
}

bool is_compressed(const std::filesystem::path& path) {
    if (is_pipe(path))
        return false;
    std::string head(Decompressor::max_magic_size, '\0');
    head.resize(std::ifstream(path, std::ios::binary).read(head.data(), std::ssize(head)).gcount());
    return Decompressor::for_file(head) != nullptr;
}

} // namespace relaylens::log
