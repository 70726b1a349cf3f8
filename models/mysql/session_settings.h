#pragma once

#include "models/mysql/connection.h"

// A session inherits the server's defaults, and then whatever init_connect does. These statements replace
// all of that which can change an answer or hold something on the server.
namespace relaylens::mysql {

/// Sets what every server has.
std::string first_session_settings(const ConnectionOptions& options);
std::string statement_timeout_setting(const replication::Dialect& dialect, const ConnectionOptions& options);
/// Shows the variables that only some have.
std::string show_session_settings();
/// Sets those of them that are not yet as they should be.
std::string further_session_settings(const Result& shown);

} // namespace relaylens::mysql
