#include "models/base/error.h"
#include "models/platform/io/child_process.h"
#include "models/platform/io/files.h"
#include "models/platform/io/temporary_folder.h"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <csignal>

namespace relaylens {
namespace {

using namespace testing;

Launch shell(const std::string& script) {
    return {.program = "sh", .arguments = {"-c", script}};
}

TEST(ChildProcesses, GetTheirInputFolderAndEnvironment) {
    const TemporaryFolder folder;
    ::setenv("WITHHELD", "secret", 1);
    auto launch = shell("cat; pwd -P; echo $ADDED ${WITHHELD-none} >&2; exit 3");
    launch.input = "hello\n";
    launch.working_folder = folder.path();
    launch.environment = {{"ADDED", "a=b"}, {"WITHHELD", std::nullopt}};
    EXPECT_THAT(run_process(launch),
                FieldsAre(3, "hello\n" + canonical(folder.path()).string() + '\n', "a=b none\n"));
}

TEST(ChildProcesses, InheritNoOtherDescriptor) {
    const UniqueFd leaky(::fcntl(STDERR_FILENO, F_DUPFD, 50));
    EXPECT_EQ(run_process(shell("ls /proc/$$/fd; exit")).output, "0\n1\n2\n");
}

TEST(ChildProcesses, CanHaveASessionOfTheirOwn) {
    auto launch = shell("read -r id _ _ _ _ session _ </proc/$$/stat; [ $id = $session ]");
    EXPECT_EQ(run_process(launch).status, 1);
    launch.own_session = true;
    EXPECT_EQ(run_process(launch).status, 0);
}

TEST(ChildProcesses, AFailureToStartHasItsReason) {
    const TemporaryFolder folder;
    replace_file(folder / "text", "");
    const auto fails_with = [](const char* reason) {
        return ThrowsMessage<SystemError>(AllOf(StartsWith("Cannot run "), EndsWith(reason)));
    };
    EXPECT_THAT([] { run_process({.program = "no-such-program"}); }, fails_with("No such file or directory"));
    EXPECT_THAT([&] { run_process({.program = folder / "text"}); }, fails_with("Permission denied"));
    EXPECT_THAT([&] { run_process({.program = "sh", .working_folder = folder / "gone"}); },
                fails_with("No such file or directory"));
}

TEST(ChildProcesses, EndAndAreReapedWithTheirObject) {
    const int id = ChildProcess({.program = "sleep", .arguments = {"600"}}).id();
    EXPECT_NE(::kill(id, 0), 0);
}

TEST(ChildProcesses, StartWithStandardInputClosed) {
    const auto without_input = [] {
        ::close(STDIN_FILENO);
        std::_Exit(run_process({.program = "cat", .input = "x"}).output == "x" ? 0 : 1);
    };
    EXPECT_EXIT(without_input(), ExitedWithCode(0), "");
}

TEST(ChildProcesses, DoNotOutliveAKilledParent) {
    std::array<int, 2> ends{};
    ASSERT_EQ(::pipe(ends.data()), 0);
    const OpenFile reader{UniqueFd(ends[0]), "a pipe"};
    UniqueFd writer(ends[1]);
    std::array<char, 16> bytes{};
    const auto killed_parent = [&] {
        auto launch = shell("echo started; exec sleep 3600");
        launch.output_fd = writer.get();
        const ChildProcess child(launch);
        reader.read(bytes, {});
        std::raise(SIGKILL);
    };
    EXPECT_EXIT(killed_parent(), KilledBySignal(SIGKILL), "");
    writer = {};
    EXPECT_EQ(reader.read(bytes, {}), 0U); // The pipe ends with its last writer.
}

} // namespace
} // namespace relaylens
