#include "models/platform/io/child_process.h"

#include "models/base/error.h"
#include "models/base/text.h"
#include "models/platform/io/files.h"

#include <reproc++/reproc.hpp>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

namespace relaylens {
namespace {

/// Unlike a pipe, a file in memory needs no reader to keep its writer going.
UniqueFd memory_file(std::string_view content = {}) {
    UniqueFd file(::memfd_create("relaylens", MFD_CLOEXEC));
    if (!file)
        throw SystemError("Cannot create a file in memory", last_error());
    write_all(file.get(), content, "a file in memory");
    ::lseek(file.get(), 0, SEEK_SET);
    return file;
}

std::string content_of(const UniqueFd& file) {
    return read_file("/proc/self/fd/" + std::to_string(file.get()));
}

std::map<std::string, std::string> environment_with(const Environment& changes) {
    std::map<std::string, std::string> variables;
    for (char** inherited = environ; *inherited; ++inherited) {
        const std::string entry = *inherited;
        if (const auto equals = entry.find('='); !changes.contains(entry.substr(0, equals)))
            variables.emplace(entry.substr(0, equals), entry.substr(equals + 1));
    }
    for (const auto& [name, value] : changes) {
        if (value)
            variables[name] = *value;
    }
    return variables;
}

/// reproc can neither tie a child's life to ours nor give it a session, so it forks and we execute.
pid_t spawn(reproc::process& process, const Launch& launch, const std::array<UniqueFd, 3>& streams) {
    const std::string action = "Cannot run " + launch.program.string();
    const auto program = launch.program.has_parent_path()
                             ? launch.program
                             : find_on_path(launch.program.native()).value_or("");
    if (::access(program.c_str(), X_OK) != 0)
        throw SystemError(action, last_error());
    const auto executable = absolute(program);
    auto words = launch.arguments;
    words.insert(words.begin(), launch.program);
    const reproc::arguments arguments(words);

    const reproc::options options{.env = {reproc::env::empty, environment_with(launch.environment)},
                                  .working_directory =
                                      launch.working_folder.empty() ? nullptr : launch.working_folder.c_str(),
                                  .redirect = {.in = {.handle = streams[0].get()},
                                               .out = {.handle = streams[1].get()},
                                               .err = {.handle = streams[2].get()}}};
    const pid_t parent = ::getpid();
    const auto [in_child, failure] = process.fork(options);
    if (failure)
        throw SystemError(action, failure);
    if (!in_child)
        return process.pid().first;
    if (::prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && ::getppid() == parent &&
        (!launch.own_session || ::setsid() >= 0))
        ::execvp(executable.c_str(), const_cast<char* const*>(arguments.data()));
    ::_exit(127);
}

/// Leaves the child unreaped, so that its id cannot pass to another process while we may signal it.
int await_exit(pid_t child) {
    siginfo_t end{};
    TEMP_FAILURE_RETRY(::waitid(P_PID, child, &end, WEXITED | WNOWAIT));
    return end.si_code == CLD_EXITED ? end.si_status : 128 + end.si_status;
}

} // namespace

ChildProcess::ChildProcess(const Launch& launch)
    : output_(memory_file()), errors_(memory_file()), process_(std::make_unique<reproc::process>()) {
    const auto input = memory_file(launch.input);
    // reproc takes descriptor 0, which any file may have if standard input was closed, for none.
    const std::array streams{UniqueFd::duplicate(launch.input_fd.value_or(input.get())),
                             UniqueFd::duplicate(launch.output_fd.value_or(output_.get())),
                             UniqueFd::duplicate(errors_.get())};
    std::packaged_task<pid_t()> start([&] { return spawn(*process_, launch, streams); });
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
}

void ChildProcess::send_signal(int number) const {
    ::kill(id_, number);
}

void ChildProcess::terminate() const {
    send_signal(SIGTERM);
}

void ChildProcess::suspend() const {
    send_signal(SIGSTOP);
}

void ChildProcess::resume() const {
    send_signal(SIGCONT);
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

int this_process_id() {
    return ::getpid();
}

std::filesystem::path program_folder() {
    return std::filesystem::read_symlink("/proc/self/exe").parent_path();
}

} // namespace relaylens
