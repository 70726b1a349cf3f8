#include "models/platform/io/temporary_folder.h"

#include "models/base/error.h"
#include "models/platform/io/child_process.h"
#include "models/platform/io/files.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>

namespace relaylens {
namespace {

// It runs in the background, so as to outlive us. A server that is being killed may still add a file.
constexpr const char* sweeper_script = R"(
    PATH=$PATH:/usr/bin:/bin
    exec 3<&0
    (read -r _ <&3; rm -rf -- "$1" || { sleep 1; rm -rf -- "$1"; }) &)";

} // namespace

TemporaryFolder::TemporaryFolder(const std::filesystem::path& parent) {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0)
        throw SystemError("Cannot create a pipe", last_error());
    const UniqueFd reader(ends[0]);
    lifeline_ = UniqueFd(ends[1]);
    path_ = create_unique_folder(std::filesystem::absolute(parent) / "relaylens-");
    run_process({.program = "/bin/sh",
                 .arguments = {"-c", sweeper_script, "relaylens-sweeper", path_},
                 .input_fd = reader.get(),
                 .own_session = true});
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code left_to_the_sweeper;
    std::filesystem::remove_all(path_, left_to_the_sweeper);
}

} // namespace relaylens
