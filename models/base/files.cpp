#include "models/base/files.h"

#include "models/base/error.h"
#include "models/base/text.h"
#include "models/base/unique_fd.h"

#include <fcntl.h>
#include <pwd.h>
#include <sys/stat.h>

#include <array>
#include <cstdlib>

namespace relaylens {

std::filesystem::path home_folder() {
    if (const char* home = std::getenv("HOME"))
        return home;
    if (const passwd* account = getpwuid(getuid()))
        return account->pw_dir;
    throw Error("There is no home folder; set HOME");
}

std::filesystem::path user_folder(UserFolder kind) {
    constexpr std::array<std::pair<const char*, const char*>, 3> places{
        {{"XDG_CONFIG_HOME", ".config"}, {"XDG_DATA_HOME", ".local/share"}, {"XDG_CACHE_HOME", ".cache"}}};
    const auto [variable, under_home] = places[static_cast<std::size_t>(kind)];
    if (const char* folder = std::getenv(variable); folder && folder[0] == '/')
        return std::filesystem::path(folder) / "relaylens";
    return home_folder() / under_home / "relaylens";
}

void create_private_folder(const std::filesystem::path& folder) {
    std::filesystem::path reached;
    for (const auto& part : folder) {
        reached /= part;
        if (::mkdir(reached.c_str(), 0700) != 0 && errno != EEXIST)
            throw SystemError("Cannot create the folder " + reached.string());
    }
}

std::string read_file(const std::filesystem::path& file, std::size_t limit) {
    const UniqueFd fd(::open(file.c_str(), O_RDONLY | O_CLOEXEC));
    if (!fd)
        throw SystemError("Cannot open " + file.string());
    std::string content;
    std::array<char, 65536> block;
    while (const auto count = ::read(fd.get(), block.data(), block.size())) {
        if (count < 0)
            throw SystemError("Cannot read " + file.string());
        content.append(block.data(), count);
        if (content.size() > limit)
            throw Error(file.string() + " is larger than " + format_bytes(limit));
    }
    return content;
}

void write_all(int fd, std::string_view bytes, std::string_view name) {
    while (!bytes.empty()) {
        const auto count = ::write(fd, bytes.data(), bytes.size());
        if (count >= 0)
            bytes.remove_prefix(count);
        else if (errno != EINTR)
            throw SystemError("Cannot write " + std::string(name));
    }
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
        throw SystemError(action);
    try {
        produce([&](std::string_view bytes) { write_all(fd.get(), bytes, file.native()); });
        if ((readers == Readers::Everyone && ::fchmod(fd.get(), 0644) != 0) || ::fsync(fd.get()) != 0 ||
            ::rename(draft.c_str(), target.c_str()) != 0)
            throw SystemError(action);
    } catch (...) {
        ::unlink(draft.c_str());
        throw;
    }
}

void replace_file(const std::filesystem::path& file, std::string_view content, Readers readers) {
    replace_file(file, [&](const WriteBytes& write) { write(content); }, readers);
}

} // namespace relaylens
