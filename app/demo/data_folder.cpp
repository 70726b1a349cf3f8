#include "app/demo/data_folder.h"

#include "models/base/error.h"
#include "models/platform/io/files.h"
#include "models/platform/io/temporary_folder.h"
#include "models/platform/io/user.h"

#include <fmt/ranges.h>

namespace relaylens::demo {
namespace {

/// Changes with the server's program and with the options.
std::string cache_key(const Installation& installation, const std::vector<std::string>& options) {
    const auto identity =
        fmt::format("{} {} {}", basic_server_options(installation, {}), options,
                    std::filesystem::last_write_time(installation.mysqld).time_since_epoch().count());
    return fmt::format("{}-{:016x}", name_of(installation.flavour), std::hash<std::string>()(identity));
}

OpenFile exclusive_lock(const std::string& file, const std::stop_token& stop) {
    do {
        auto lock = OpenFile::lock(file, Lock::ExclusiveIfFree, OpenMode::CreateIfMissing);
        if (lock)
            return std::move(*lock);
        if (lock.error() != std::errc::operation_would_block)
            throw SystemError("Cannot lock " + file, lock.error());
    } while (sleep_for(std::chrono::milliseconds(20), stop));
    throw Cancelled();
}

void initialise(const Installation& installation, const std::vector<std::string>& options,
                const std::filesystem::path& target, const std::stop_token& stop) {
    const TemporaryFolder draft(target.parent_path());
    const auto data = draft / "data";
    auto launch = installation.launch(installation.mysqld, basic_server_options(installation, data));
    launch.arguments.append_range(options);
    launch.environment["TMPDIR"] = draft.path();
    if (installation.flavour == Flavour::Mariadb) {
        launch.program = installation.tool("mariadb-install-db");
        launch.arguments.append_range(std::array{"--skip-test-db", "--auth-root-socket-user=root"});
    } else {
        launch.arguments.emplace_back("--initialize");
    }
    if (const auto result = run_process(launch, stop); result.status != 0)
        throw Error(fmt::format("{} could not create a data folder:\n{}{}", launch.program.string(),
                                result.output, result.errors));
    // It holds the server's UUID, which each copy must make for itself.
    std::filesystem::remove(data / "auto.cnf");
    std::filesystem::rename(data, target);
}

} // namespace

std::filesystem::path sandbox_cache() {
    const char* chosen = std::getenv("RELAYLENS_SANDBOX_CACHE");
    return chosen && *chosen ? std::filesystem::absolute(chosen) : user_folder(UserFolder::Cache) / "sandbox";
}

std::vector<std::string> basic_server_options(const Installation& installation,
                                              const std::filesystem::path& data_folder) {
    std::vector<std::string> options{"--no-defaults",
                                     "--basedir=" + installation.prefix.string(),
                                     "--datadir=" + data_folder.string(),
                                     "--innodb-buffer-pool-size=16M",
                                     "--innodb-flush-log-at-trx-commit=0",
                                     "--innodb-use-native-aio=0",
                                     "--innodb-doublewrite=0"};
    if (runs_as_root())
        options.emplace_back("--user=root");
    options.emplace_back(is_mysql_8_or_later(installation.flavour) ? "--innodb-redo-log-capacity=8M"
                                                                   : "--innodb-log-file-size=4M");
    if (installation.flavour == Flavour::Mysql57) {
        options.push_back("--lc-messages-dir=" + (installation.prefix / "share/mysql").string());
        options.push_back("--plugin-dir=" + (installation.prefix / "lib/plugin").string());
    }
    return options;
}

void create_data_folder(const Installation& installation, const std::vector<std::string>& options,
                        const std::filesystem::path& target, const std::stop_token& stop) {
    const auto cached = sandbox_cache() / cache_key(installation, options);
    if (!std::filesystem::exists(cached)) {
        create_private_folder(cached.parent_path());
        const auto lock = exclusive_lock(cached.string() + ".lock", stop);
        if (!std::filesystem::exists(cached))
            initialise(installation, options, cached, stop);
    }
    std::filesystem::copy(cached, target, std::filesystem::copy_options::recursive);
}

} // namespace relaylens::demo
