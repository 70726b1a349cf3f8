#include "app/demo/installation.h"

#include "models/base/error.h"
#include "models/base/text.h"
#include "models/platform/io/system_paths.h"

#include <fmt/format.h>

#include <ostream>

namespace relaylens::demo {
namespace {

constexpr std::string_view how_to_get_mysql =
    "Install MySQL's server, for example with `micromamba create -p ~/mysql -c conda-forge mysql-server=8.4 "
    "mysql-client=8.4`, and put its folder, there ~/mysql/bin, first on PATH. In a checkout of Relaylens, "
    "`./dev demo` fetches one.";

/// What ./dev has linked into the build folder. Around an installed program, such a path could be anyone's.
std::optional<std::filesystem::path> beside_build(Flavour flavour) {
    const auto build = program_folder().parent_path();
    auto mysqld = build.parent_path() / "servers" / name_of(flavour) /
                  (flavour == Flavour::Mariadb ? "sbin/mariadbd" : "bin/mysqld");
    std::error_code unreadable;
    if (std::filesystem::exists(build / "CMakeCache.txt", unreadable) &&
        std::filesystem::exists(mysqld, unreadable))
        return mysqld;
    return std::nullopt;
}

/// Debian leaves the sbin folders off an ordinary user's PATH.
std::optional<std::filesystem::path> system_mysqld() {
    return find_on_path("mysqld").or_else([] {
        const std::filesystem::path usual = packaged_mysqld;
        return std::filesystem::exists(usual) ? std::optional(usual) : std::nullopt;
    });
}

std::string version_of(const std::filesystem::path& mysqld) {
    const auto result = run_process({.program = mysqld, .arguments = {"--no-defaults", "--version"}});
    return std::string(trimmed(result.status == 0 ? result.output : result.errors));
}

/// A release between those that are tested counts as the next one of them.
std::optional<Flavour> flavour_of(std::string_view version) {
    if (version.contains("MariaDB"))
        return Flavour::Mariadb;
    for (const auto& [start, flavour] : {std::pair{" Ver 5.7.", Flavour::Mysql57},
                                         {" Ver 8.0.", Flavour::Mysql80},
                                         {" Ver 8.", Flavour::Mysql84},
                                         {" Ver 9.", Flavour::Mysql96}}) {
        if (version.contains(start))
            return flavour;
    }
    return std::nullopt;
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

Flavour demo_flavour() {
    if (beside_build(Flavour::Mysql84))
        return Flavour::Mysql84;
    std::string found = "there is no mysqld on PATH";
    if (const auto mysqld = system_mysqld()) {
        const auto version = version_of(*mysqld);
        if (const auto flavour = flavour_of(version); flavour && is_mysql_8_or_later(*flavour))
            return *flavour;
        found = fmt::format("{} says: {}", mysqld->string(), version);
    }
    throw Error(
        fmt::format("The demo needs MySQL 8.0.30 or later, 8.4 or 9, and {}.\n{}", found, how_to_get_mysql));
}

Installation Installation::find(Flavour flavour) {
    const auto at = [&](const std::filesystem::path& program) {
        const auto mysqld = std::filesystem::canonical(program);
        return Installation{flavour, mysqld.parent_path().parent_path(), mysqld};
    };
    if (const auto linked = beside_build(flavour))
        return at(*linked);
    if (const auto mysqld = system_mysqld(); mysqld && flavour_of(version_of(*mysqld)) == flavour)
        return at(*mysqld);
    throw Error(fmt::format("There is no server of the kind '{}' to start. Put its mysqld on PATH, or run "
                            "`./dev test --all-servers`, which fetches it.",
                            name_of(flavour)));
}

Launch Installation::launch(const std::filesystem::path& program, std::vector<std::string> arguments) const {
    Launch launch{.program = program, .arguments = std::move(arguments), .own_session = true};
    // The clients read ~/.mylogin.cnf even under --no-defaults.
    launch.environment["MYSQL_TEST_LOGIN_FILE"] = std::string(null_device) + "/none";
    if (flavour == Flavour::Mariadb)
        launch.environment["LD_LIBRARY_PATH"] = prefix / "lib/x86_64-linux-gnu";
    return launch;
}

} // namespace relaylens::demo
