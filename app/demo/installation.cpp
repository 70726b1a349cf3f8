#include "app/demo/installation.h"

#include "models/base/error.h"
#include "models/base/text.h"

#include <fmt/format.h>

#include <ostream>

namespace relaylens::demo {
namespace {

bool is_of_flavour(const std::filesystem::path& mysqld, Flavour flavour) {
    const auto version = run_process({.program = mysqld, .arguments = {"--no-defaults", "--version"}}).output;
    return version.contains(flavour == Flavour::Mariadb ? "MariaDB"
                                                        : fmt::format("Ver {}.", name_of(flavour)));
}

} // namespace

std::string_view name_of(Flavour flavour) {
    constexpr std::array names{"5.7", "8.0", "8.4", "9.6", "mariadb"};
    return names[static_cast<std::size_t>(flavour)];
}

std::ostream& operator<<(std::ostream& out, Flavour flavour) {
    return out << name_of(flavour);
}

Flavour parse_flavour(std::string_view name) {
    for (const auto flavour : all_flavours) {
        if (equals_ignoring_case(name, name_of(flavour)))
            return flavour;
    }
    throw UsageError(fmt::format("'{}' is none of 5.7, 8.0, 8.4, 9.6 and mariadb", name));
}

Installation Installation::find(Flavour flavour) {
    const bool mariadb = flavour == Flavour::Mariadb;
    const auto at = [&](const std::filesystem::path& program) {
        const auto mysqld = std::filesystem::canonical(program);
        return Installation{flavour, mysqld.parent_path().parent_path(), mysqld};
    };
    const auto linked = (program_folder() / "../../servers" / name_of(flavour)).lexically_normal();
    const auto beside_build = linked / (mariadb ? "sbin/mariadbd" : "bin/mysqld");
    if (std::error_code unreadable; std::filesystem::exists(beside_build, unreadable))
        return at(beside_build);
    if (const auto on_path = find_on_path("mysqld"); on_path && is_of_flavour(*on_path, flavour))
        return at(*on_path);
    throw Error(fmt::format("There is no {} server to start: none is in {}, and none is on PATH as mysqld.\n"
                            "Install one and put its mysqld on PATH, or run `./dev {}` in a checkout of "
                            "Relaylens, which fetches it.",
                            mariadb ? "MariaDB" : fmt::format("MySQL {}", name_of(flavour)), linked.string(),
                            flavour == Flavour::Mysql84 ? "demo" : "test --all-servers"));
}

Launch Installation::launch(const std::filesystem::path& program, std::vector<std::string> arguments) const {
    Launch launch{.program = program, .arguments = std::move(arguments), .own_session = true};
    // The clients read ~/.mylogin.cnf even under --no-defaults.
    launch.environment["MYSQL_TEST_LOGIN_FILE"] = "/dev/null/none";
    if (flavour == Flavour::Mariadb)
        launch.environment["LD_LIBRARY_PATH"] = prefix / "lib/x86_64-linux-gnu";
    return launch;
}

} // namespace relaylens::demo
