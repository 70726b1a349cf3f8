#include "tests/support/home.h"

#include "app/demo/data_folder.h"

namespace relaylens::test {
namespace {

/// Returns the changes that undo these.
Environment change_environment(const Environment& changes) {
    Environment before;
    for (const auto& [name, value] : changes) {
        const char* old = std::getenv(name.c_str());
        before[name] = old ? std::optional<std::string>(old) : std::nullopt;
        if (value)
            ::setenv(name.c_str(), value->c_str(), 1);
        else
            ::unsetenv(name.c_str());
    }
    return before;
}

} // namespace

Home::Home()
    : environment_{{"HOME", path()},
                   {"XDG_CONFIG_HOME", path() / ".config"},
                   {"XDG_DATA_HOME", path() / ".local/share"},
                   {"XDG_CACHE_HOME", path() / ".cache"},
                   {"RELAYLENS_SANDBOX_CACHE", demo::sandbox_cache()},
                   // The user's keyring is on the session bus.
                   {"DBUS_SESSION_BUS_ADDRESS", "disabled:"}} {
    for (const char* name : {"MYSQL_PWD", "MYSQL_HOME", "MYSQL_HOST", "MYSQL_TCP_PORT", "MYSQL_UNIX_PORT",
                             "MYSQL_TEST_LOGIN_FILE", "SSH_AUTH_SOCK", "NO_COLOR"})
        environment_[name] = std::nullopt;
}

Home::~Home() {
    change_environment(displaced_);
}

Launch Home::relaylens(std::vector<std::string> arguments) const {
    return {.program = program_folder().parent_path() / "bin/relaylens",
            .arguments = std::move(arguments),
            .environment = environment_,
            .working_folder = path(),
            .own_session = true};
}

ProcessResult Home::run(std::vector<std::string> arguments, std::string input) const {
    auto launch = relaylens(std::move(arguments));
    launch.input = std::move(input);
    return run_process(launch);
}

void Home::move_in() {
    displaced_.merge(change_environment(environment_));
}

} // namespace relaylens::test
