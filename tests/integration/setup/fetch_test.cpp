// The branch of ./dev that fetches micromamba, against a file server on loopback.
#include "models/platform/io/files.h"
#include "models/platform/io/sockets.h"
#include "tests/support/home.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <sys/socket.h>
#include <unistd.h>

namespace relaylens::test {
namespace {

using testing::HasSubstr;

class Fetch : public testing::Test {
protected:
    void SetUp() override {
        if (shell("command -v micromamba mamba conda").status == 0)
            GTEST_SKIP() << "a package manager is in /usr/bin, so nothing would be fetched";
        // The script pins the checksum of the real program, which is too large to keep here.
        replace_file(home / "release", release);
        ASSERT_EQ(
            shell(
                R"sh(sed "s/sha256=[0-9a-f]*/sha256=$(sha256sum <release | cut -c1-64)/" "$0" >pinned.sh)sh")
                .status,
            0);
    }

    ProcessResult shell(const std::string& script) const {
        return run_process({.program = "bash",
                            .arguments = {"-euc", script, ENVIRONMENT_SCRIPT},
                            .environment = {{"PATH", "/usr/bin:/bin"},
                                            {"no_proxy", "*"},
                                            {"RELAYLENS_TOOLS", (home / "tools").string()},
                                            {"RELAYLENS_MICROMAMBA_RELEASES",
                                             fmt::format("http://127.0.0.1:{}", port.number())}},
                            .working_folder = home.path()});
    }

    /// Installs an environment while the server gives this one answer.
    ProcessResult install(std::string_view status, std::string_view body) {
        const auto listener = port.listen();
        const std::jthread server([&] {
            const UniqueFd client(::accept(listener.get(), nullptr, nullptr));
            std::array<char, 4096> request{};
            if (client.get() >= 0 && ::read(client.get(), request.data(), request.size()) > 0)
                write_all(
                    client.get(),
                    fmt::format("HTTP/1.0 {}\r\nContent-Length: {}\r\n\r\n{}", status, body.size(), body),
                    "curl");
        });
        auto result = shell("source pinned.sh; environment demo zlib");
        ::shutdown(listener.get(), SHUT_RDWR);
        return result;
    }

    const std::string release = "#!/bin/sh\necho \"asked to $*\"\nmkdir \"$5\"\n";
    Home home;
    ReservedPort port;
};

TEST_F(Fetch, SaysSoAndUsesWhatMatchesItsChecksum) {
    const auto result = install("200 OK", release);
    EXPECT_EQ(result.status, 0) << result.errors;
    EXPECT_THAT(result.errors, HasSubstr("none of micromamba, mamba and conda is on PATH"));
    EXPECT_THAT(result.errors, HasSubstr("--channel conda-forge zlib"));
    EXPECT_EQ(shell("source pinned.sh; environment other zstd").status, 0)
        << "with no server, so from the first download";
}

TEST_F(Fetch, NeverRunsWhatDoesNot) {
    const auto result = install("200 OK", release + "touch ran\n");
    EXPECT_NE(result.status, 0);
    EXPECT_THAT(result.errors, HasSubstr("does not match its published checksum"));
    EXPECT_EQ(shell("find . -name ran -o -type f -name 'micromamba*'").output, "");
}

TEST_F(Fetch, NamesTheRemedyForAFailedDownload) {
    const auto result = install("404 Not Found", "");
    EXPECT_NE(result.status, 0);
    EXPECT_THAT(result.errors, HasSubstr("install micromamba, mamba or conda"));
}

} // namespace
} // namespace relaylens::test
