#include "models/base/error.h"
#include "models/base/text.h"
#include "models/platform/io/files.h"
#include "tests/support/home.h"
#include "tests/support/wait_until.h"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <pty.h>
#include <unistd.h>

#include <csignal>

namespace relaylens::test {
namespace {

using testing::HasSubstr;

/// Processes that were given a path below `folder`.
std::size_t processes_using(const std::filesystem::path& folder) {
    return std::ranges::count_if(std::filesystem::directory_iterator("/proc"), [&](const auto& process) {
        try {
            return read_file(process.path() / "cmdline").contains(folder.native());
        } catch (const Error&) {
            return false;
        }
    });
}

class DemoCommand : public testing::Test {
protected:
    Launch launch() const {
        std::filesystem::create_directory(scratch);
        auto started = home.relaylens({"demo"});
        started.environment["TMPDIR"] = scratch;
        return started;
    }

    void expect_nothing_left() const {
        EXPECT_TRUE(
            wait_until([&] { return processes_using(scratch) == 0 && std::filesystem::is_empty(scratch); }));
        EXPECT_FALSE(std::filesystem::exists(home / ".config") || std::filesystem::exists(home / ".local"));
    }

    Home home;
    std::filesystem::path scratch = home / "t";
};

TEST_F(DemoCommand, StagesAndHealsFromTheKeyboard) {
    int near = -1, far = -1;
    winsize size{.ws_row = 60, .ws_col = 200};
    ASSERT_EQ(::openpty(&near, &far, nullptr, nullptr, &size), 0);
    const UniqueFd user(near), terminal(far);
    ::fcntl(near, F_SETFL, O_NONBLOCK);
    auto started = launch();
    started.input_fd = started.output_fd = far;
    const ChildProcess demo(started);
    std::string screen;
    const auto comes_to_show = [&](std::string_view text) {
        screen.clear();
        return wait_until([&] {
            char bytes[4096];
            for (ssize_t got = 0; (got = ::read(near, bytes, sizeof bytes)) > 0;)
                screen.append(bytes, got);
            return screen.contains(text);
        });
    };

    ASSERT_TRUE(comes_to_show("orders-3")) << screen << demo.errors();
    write_all(near, "5", "the terminal");
    EXPECT_TRUE(comes_to_show("1062")) << screen;
    write_all(near, "5", "the terminal");
    EXPECT_TRUE(comes_to_show("healing")) << screen;
    write_all(near, "q", "the terminal");
    EXPECT_EQ(demo.wait(), 0) << demo.errors();

    termios settings{};
    ::tcgetattr(far, &settings);
    EXPECT_NE(settings.c_lflag & ECHO, 0U);
    expect_nothing_left();
}

TEST_F(DemoCommand, PrintsCommandsThatWorkAndLeavesNothingWhenKilled) {
    const ChildProcess demo(launch());
    ASSERT_TRUE(wait_until([&] { return demo.output().contains("orders-3"); })) << demo.errors();
    const auto output = demo.output();
    const auto lines = split(output, '\n');
    auto shell = home.relaylens({"-c", std::string(lines.at(1))});
    shell.program = "/bin/sh";
    const auto status = run_process(shell);
    EXPECT_EQ(status.status, 0) << status.errors;
    EXPECT_THAT(status.output, HasSubstr("8.4"));
    shell.arguments[1] = lines.at(3);
    shell.input = "SELECT @@server_id";
    EXPECT_THAT(run_process(shell).output, testing::EndsWith("\n1\n"));

    EXPECT_GE(processes_using(scratch), 4U);
    demo.send_signal(SIGKILL);
    expect_nothing_left();
}

TEST_F(DemoCommand, OnceInstalledUsesOnlyTheServerOnPathAndSaysHowToGetOne) {
    const auto write_server = [&](const std::filesystem::path& folder, const std::string& version) {
        create_private_folder(home / folder);
        replace_file(home / folder / "mysqld", "#!/bin/sh\necho 'mysqld  Ver " + version + " for Linux'\n");
        std::filesystem::permissions(home / folder / "mysqld", std::filesystem::perms::owner_all);
    };
    write_server("servers/8.4/bin", "8.4.2"); // where a build folder has it
    write_server("path", "10.11.6-MariaDB");
    auto installed = launch();
    create_private_folder(home / "prefix/bin");
    std::filesystem::copy(installed.program, home / "prefix/bin");
    installed.program = home / "prefix/bin/relaylens";
    installed.environment["PATH"] = home / "path";

    const auto result = run_process(installed);
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.errors, HasSubstr("10.11.6-MariaDB"));
    EXPECT_THAT(result.errors, HasSubstr("Install MySQL's server"));
    expect_nothing_left();
}

} // namespace
} // namespace relaylens::test
