#include "models/platform/io/user.h"

#include "models/base/error.h"

#include <pwd.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

namespace relaylens {
namespace {

std::string passwd_field(char* passwd::* field) {
    passwd account{};
    passwd* found = nullptr;
    std::array<char, 16384> texts{};
    ::getpwuid_r(::geteuid(), &account, texts.data(), texts.size(), &found);
    return found ? account.*field : "";
}

} // namespace

std::string system_user_name() {
    return passwd_field(&passwd::pw_name);
}

bool runs_as_root() {
    return ::geteuid() == 0;
}

std::filesystem::path home_folder() {
    if (const char* home = std::getenv("HOME"))
        return home;
    if (const auto home = passwd_field(&passwd::pw_dir); !home.empty())
        return home;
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

} // namespace relaylens
