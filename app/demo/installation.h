#pragma once

#include "models/platform/io/child_process.h"

#include <array>
#include <iosfwd>

namespace relaylens::demo {

enum class Flavour { Mysql57, Mysql80, Mysql84, Mysql96, Mariadb };

constexpr std::array all_flavours{Flavour::Mysql57, Flavour::Mysql80, Flavour::Mysql84, Flavour::Mysql96,
                                  Flavour::Mariadb};

/// "5.7", "8.0", "8.4", "9.6" or "mariadb"
std::string_view name_of(Flavour flavour);
std::ostream& operator<<(std::ostream& out, Flavour flavour);
/// Throws UsageError.
Flavour parse_flavour(std::string_view name);

constexpr bool is_mysql_8_or_later(Flavour flavour) {
    return flavour != Flavour::Mysql57 && flavour != Flavour::Mariadb;
}

/// MySQL 8.4 in a build folder, else whichever MySQL 8 or 9 the system has. Throws an Error that says how to
/// get one.
Flavour demo_flavour();

/// A server's programs on disk.
struct Installation {
    Flavour flavour = Flavour::Mysql84;
    std::filesystem::path prefix;
    std::filesystem::path mysqld;

    /// Looks in build/servers if the program runs from a build folder, then for a mysqld of that flavour on
    /// PATH. Throws an Error that says how to get one.
    static Installation find(Flavour flavour);

    /// The path of "mysql", "mysqlbinlog" or another of its tools.
    std::filesystem::path tool(std::string_view name) const { return prefix / "bin" / name; }
    /// Starts one of its programs with the libraries that it needs.
    Launch launch(const std::filesystem::path& program, std::vector<std::string> arguments) const;
};

} // namespace relaylens::demo
