#pragma once

#include <filesystem>
#include <optional>
#include <string>

// What each server's certificate was trusted for last time, as ssh keeps it in known_hosts. A line of the
// file is that trust, a blank, and the route to the server.
namespace relaylens::mysql {

/// Stands in place of a fingerprint for a server that one of the system's authorities vouched for.
constexpr std::string_view system_authority = "system";

std::filesystem::path known_servers_file();

/// Throws Error if the file cannot be read or is damaged.
std::optional<std::string> known_trust(const std::string& route);

/// Records `trust` for `route`, unless there is a record and not `replace`. Returns what is recorded now.
std::string record_trust(const std::string& route, const std::string& trust, bool replace);

/// The 64 lower-case hexadecimal digits of a SHA-256 fingerprint, given in either case, with or without
/// colons and "SHA256:". Throws UsageError.
std::string parse_fingerprint(std::string_view text);

} // namespace relaylens::mysql
