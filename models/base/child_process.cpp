#include "models/base/child_process.h"

#include "models/base/error.h"
#include "models/base/files.h"
#include "models/base/text.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>

namespace relaylens {
namespace {

/// Unlike a pipe, a file in memory needs no reader to keep its writer going.
UniqueFd memory_file(std::string_view content = {}) {
    UniqueFd file(::memfd_create("relaylens", MFD_CLOEXEC));
    if (!file)
        throw SystemError("Cannot create a file in memory");
    write_all(file.get(), content, "a file in memory");
    ::lseek(file.get(), 0, SEEK_SET);
    return file;
}

std::string content_of(const UniqueFd& file) {
    return read_file("/proc/self/fd/" + std::to_string(file.get()));
}

std::vector<std::string> environment_with(const Environment& changes) {
    std::vector<std::string> entries;
    for (char** inherited = environ; *inherited; ++inherited) {
        const std::string entry = *inherited;
        if (!changes.contains(entry.substr(0, entry.find('='))))
            entries.push_back(entry);
    }
    for (const auto& [name, value] : changes) {
        if (value)
            entries.push_back(name + '=' + *value);
    }
    return entries;
}

std::vector<char*> null_terminated(std::vector<std::string>& strings) {
    std::vector<char*> pointers(strings.size() + 1);
    std::ranges::transform(strings, pointers.begin(), [](std::string& text) { return text.data(); });
    return pointers;
}

/// Runs between fork and exec, where only system calls are safe.
bool prepare_child(const Launch& launch, const std::array<int, 3>& streams, pid_t parent) {
    if (::prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || ::getppid() != parent)
        return false;
    if (launch.own_session)
        ::setsid();
    for (int target = 0; target < 3; ++target) {
        if (::dup2(streams[target], target) < 0 || ::fcntl(target, F_SETFD, 0) != 0)
            return false;
    }
    // Libraries open sockets that would be inherited. Older C libraries do not declare close_range.
    constexpr long close_range_call = 436;
    constexpr unsigned close_on_exec = 4;
    ::syscall(close_range_call, 3U, ~0U, close_on_exec);

    for (const int number : {SIGPIPE, SIGINT, SIGTERM})
        std::signal(number, SIG_DFL);
    sigset_t none;
    ::sigemptyset(&none);
    ::sigprocmask(SIG_SETMASK, &none, nullptr);
    return launch.working_folder.empty() || ::chdir(launch.working_folder.c_str()) == 0;
}

pid_t spawn(const Launch& launch, const std::array<int, 3>& streams) {
    const std::string action = "Cannot run " + launch.program.string();
    auto words = launch.arguments;
    words.insert(words.begin(), launch.program);
    auto variables = environment_with(launch.environment);
    const auto arguments = null_terminated(words);
    const auto environment = null_terminated(variables);

    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0)
        throw SystemError(action);
    const UniqueFd failure_reader(ends[0]);
    UniqueFd failure_writer(ends[1]);

    const pid_t parent = ::getpid();
    const pid_t child = ::fork();
    if (child < 0)
        throw SystemError(action);
    if (child == 0) {
        if (prepare_child(launch, streams, parent))
            ::execvpe(arguments.front(), arguments.data(), environment.data());
        const int reason = errno;
        std::ignore = ::write(failure_writer.get(), &reason, sizeof reason);
        ::_exit(127);
    }

    failure_writer = {};
    if (int reason = 0; TEMP_FAILURE_RETRY(::read(failure_reader.get(), &reason, sizeof reason)) > 0) {
        ::waitpid(child, nullptr, 0);
        throw SystemError(action, reason);
    }
    return child;
}

/// Leaves the child unreaped, so that its id cannot pass to another process while we may signal it.
int await_exit(pid_t child) {
    siginfo_t end{};
    TEMP_FAILURE_RETRY(::waitid(P_PID, child, &end, WEXITED | WNOWAIT));
    return end.si_code == CLD_EXITED ? end.si_status : 128 + end.si_status;
}

} // namespace

ChildProcess::ChildProcess(const Launch& launch) : output_(memory_file()), errors_(memory_file()) {
    const auto input = memory_file(launch.input);
    const std::array streams{launch.input_fd.value_or(input.get()), launch.output_fd.value_or(output_.get()),
                             errors_.get()};
    std::packaged_task<pid_t()> start([&] { return spawn(launch, streams); });
    const auto started = start.get_future().share();
    std::packaged_task<int()> watch([started] { return await_exit(started.get()); });
    status_ = watch.get_future();
    parent_thread_ = std::jthread([start = std::move(start), watch = std::move(watch)]() mutable {
        start();
        watch();
    });
    id_ = started.get();
}

ChildProcess::~ChildProcess() {
    send_signal(SIGKILL);
    parent_thread_.join();
    ::waitpid(id_, nullptr, 0);
}

void ChildProcess::send_signal(int number) const {
    ::kill(id_, number);
}

int ChildProcess::wait(const std::stop_token& stop) const {
    while (!stop.stop_requested()) {
        if (const auto status = wait_for(std::chrono::milliseconds(50)))
            return *status;
    }
    throw Cancelled();
}

std::optional<int> ChildProcess::wait_for(Duration timeout) const {
    return status_.wait_for(timeout) == std::future_status::ready ? std::optional(status_.get())
                                                                  : std::nullopt;
}

std::string ChildProcess::output() const {
    return content_of(output_);
}

std::string ChildProcess::errors() const {
    return content_of(errors_);
}

ProcessResult run_process(const Launch& launch, const std::stop_token& stop) {
    const ChildProcess child(launch);
    return {child.wait(stop), child.output(), child.errors()};
}

std::optional<std::filesystem::path> find_on_path(std::string_view name) {
    const char* folders = std::getenv("PATH");
    for (const std::filesystem::path folder : split(folders ? folders : "", ':')) {
        if (::access((folder / name).c_str(), X_OK) == 0)
            return folder / name;
    }
    return std::nullopt;
}

std::filesystem::path program_folder() {
    return std::filesystem::read_symlink("/proc/self/exe").parent_path();
}

} // namespace relaylens
