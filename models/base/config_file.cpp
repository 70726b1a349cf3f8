#include "models/base/config_file.h"

#include "models/base/error.h"
#include "models/base/files.h"

#include <fcntl.h>
#include <sys/file.h>

namespace relaylens {

std::optional<std::string> read_small_file(const std::filesystem::path& file) {
    try {
        return read_file(file, std::size_t{16} << 20);
    } catch (const SystemError& failure) {
        if (failure.code() == ENOENT || failure.code() == ENOTDIR)
            return std::nullopt;
        throw;
    }
}

UniqueFd lock_folder_of(const std::filesystem::path& file) {
    const auto folder = std::filesystem::absolute(file).parent_path();
    create_private_folder(folder);
    UniqueFd lock(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (!lock || ::flock(lock.get(), LOCK_EX) != 0)
        throw SystemError("Cannot lock " + folder.string());
    return lock;
}

} // namespace relaylens
