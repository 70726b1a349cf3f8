#pragma once

#include "app/demo/installation.h"

namespace relaylens::demo {

/// Where initialised data folders are kept: $RELAYLENS_SANDBOX_CACHE, else under the user's cache folder.
std::filesystem::path sandbox_cache();

/// The options with which a small server is both initialised and run. They go first.
std::vector<std::string> basic_server_options(const Installation& installation,
                                              const std::filesystem::path& data_folder);

/// Makes `target` a new data folder. Initialising takes seconds, so it is done once and then copied.
/// Nobody knows a password of its accounts.
void create_data_folder(const Installation& installation, const std::vector<std::string>& options,
                        const std::filesystem::path& target, const std::stop_token& stop);

} // namespace relaylens::demo
