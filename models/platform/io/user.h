#pragma once

#include <filesystem>
#include <string>

namespace relaylens {

/// Of the user that the program runs as; empty if the system knows none.
std::string system_user_name();
bool runs_as_root();

std::filesystem::path home_folder();

enum class UserFolder { Config, Data, Cache };

/// Our folder under the XDG folder of that kind. It may not exist yet.
std::filesystem::path user_folder(UserFolder kind);

} // namespace relaylens
