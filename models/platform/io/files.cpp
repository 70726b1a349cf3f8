#include "models/platform/io/files.h"

#include "models/base/error.h"
#include "models/base/text.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

namespace relaylens {

std::error_code read_access_error(const std::filesystem::path& path) {
    return ::access(path.c_str(), R_OK) == 0 ? std::error_code() : last_error();
}

std::error_code write_access_error(const std::filesystem::path& path) {
    return ::access(path.c_str(), W_OK) == 0 ? std::error_code() : last_error();
}

bool is_out_of_space(std::error_code failure) {
    return failure.value() == ENOSPC || failure.value() == EDQUOT || failure.value() == EFBIG;
}

void make_new_files_private() {
    ::umask(S_IRWXG | S_IRWXO);
}

std::filesystem::path create_unique_folder(const std::filesystem::path& prefix) {
    std::string name = prefix.string() + "XXXXXX";
    if (!::mkdtemp(name.data()))
        throw SystemError("Cannot create a temporary folder in " + prefix.parent_path().string(),
                          last_error());
    return name;
}

void create_private_folder(const std::filesystem::path& folder) {
    std::filesystem::path reached;
    for (const auto& part : folder) {
        reached /= part;
        if (::mkdir(reached.c_str(), 0700) != 0 && errno != EEXIST)
            throw SystemError("Cannot create the folder " + reached.string(), last_error());
    }
}

std::string read_file(const std::filesystem::path& file, std::size_t limit) {
    const UniqueFd fd(::open(file.c_str(), O_RDONLY | O_CLOEXEC));
    if (!fd)
        throw SystemError("Cannot open " + file.string(), last_error());
    std::string content;
    std::array<char, 65536> block;
    while (const auto count = ::read(fd.get(), block.data(), block.size())) {
        if (count < 0)
            throw SystemError("Cannot read " + file.string(), last_error());
        content.append(block.data(), count);
        if (content.size() > limit)
            throw Error(file.string() + " is larger than " + format_bytes(limit));
    }
    return content;
}

std::optional<std::string> read_small_file(const std::filesystem::path& file) {
    try {
        return read_file(file, std::size_t{16} << 20);
    } catch (const SystemError& failure) {
        if (failure.code() == std::errc::no_such_file_or_directory ||
            failure.code() == std::errc::not_a_directory)
            return std::nullopt;
        throw;
    }
}

OpenFile lock_folder_of(const std::filesystem::path& file) {
    const auto folder = std::filesystem::absolute(file).parent_path();
    create_private_folder(folder);
    auto lock = OpenFile::lock(folder, Lock::Exclusive);
    if (!lock)
        throw SystemError("Cannot lock " + folder.string(), lock.error());
    return std::move(*lock);
}

void replace_file(const std::filesystem::path& file, const std::function<void(const WriteBytes&)>& produce,
                  Readers readers) {
    const std::string action = "Cannot write " + file.string();
    std::error_code missing;
    const auto real = std::filesystem::canonical(file, missing);
    const auto& target = missing ? file : real;
    if (std::filesystem::exists(file, missing) && !std::filesystem::is_regular_file(file, missing))
        throw Error(action + ": it is not a plain file");
    std::string draft = target.string() + ".XXXXXX";
    const UniqueFd fd(::mkostemp(draft.data(), O_CLOEXEC));
    if (!fd)
        throw SystemError(action, last_error());
    try {
        produce([&](std::string_view bytes) { write_all(fd.get(), bytes, file.native()); });
        if ((readers == Readers::Everyone && ::fchmod(fd.get(), 0644) != 0) || ::fsync(fd.get()) != 0 ||
            ::rename(draft.c_str(), target.c_str()) != 0)
            throw SystemError(action, last_error());
    } catch (...) {
        ::unlink(draft.c_str());
        throw;
    }
}

void replace_file(const std::filesystem::path& file, std::string_view content, Readers readers) {
    replace_file(file, [&](const WriteBytes& write) { write(content); }, readers);
}

} // namespace relaylens
