#pragma once

#include "models/mysql/option_file.h"

namespace relaylens::mysql {

/// ~/.mylogin.cnf, unless MYSQL_TEST_LOGIN_FILE names another, as it does for MySQL's own programs.
std::filesystem::path login_path_file();

/// The options that mysql_config_editor has written to `file`; none if it does not exist. Throws Error.
std::vector<FileOption> read_login_paths(const std::filesystem::path& file);

} // namespace relaylens::mysql
