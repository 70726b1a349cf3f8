#pragma once

#include "models/base/time.h"
#include "models/platform/io/unique_fd.h"

#include <filesystem>
#include <future>
#include <map>
#include <memory>
#include <optional>
#include <thread>
#include <vector>

namespace reproc {
class process;
}

namespace relaylens {

/// Changes to this process's environment. An empty value removes the variable.
using Environment = std::map<std::string, std::optional<std::string>>;

/// How to start a program. No shell is involved.
struct Launch {
    std::filesystem::path program; ///< A bare name is looked up on PATH.
    std::vector<std::string> arguments;
    Environment environment;
    std::filesystem::path working_folder; ///< Empty keeps ours.
    std::string input;                    ///< All that it reads from standard input.
    std::optional<int> input_fd;          ///< Read in place of `input`.
    std::optional<int> output_fd;         ///< Takes standard output, which is then not captured.
    /// Keeps the terminal's Ctrl-C and Ctrl-Z from it, and it from the terminal.
    bool own_session = false;
};

/// A running program. It is killed with this object, and with this process however that ends.
/// Any thread may use it.
class ChildProcess {
public:
    /// Throws if the program cannot be started.
    explicit ChildProcess(const Launch& launch);
    ChildProcess(const ChildProcess&) = delete;
    ChildProcess& operator=(const ChildProcess&) = delete;
    ~ChildProcess();

    int id() const { return id_; }
    /// Does nothing once the program has ended.
    void send_signal(int number) const;
    /// Asks it to end.
    void terminate() const;
    void suspend() const;
    void resume() const;

    bool running() const { return !wait_for({}); }
    /// The exit status, or 128 plus the number of the signal that ended it. Throws Cancelled.
    int wait(const std::stop_token& stop = {}) const;
    /// Empty if it still runs after `timeout`.
    std::optional<int> wait_for(Duration timeout) const;

    /// What it has written so far.
    std::string output() const;
    std::string errors() const;

private:
    UniqueFd output_;
    UniqueFd errors_;
    std::unique_ptr<reproc::process> process_;
    int id_ = 0;
    std::shared_future<int> status_;
    /// The kernel kills the child when the thread that forked it ends, so one lives as long as the child.
    std::jthread parent_thread_;
};

struct ProcessResult {
    int status = 0;
    std::string output;
    std::string errors;
};

/// Runs a program to its end. Throws Cancelled.
ProcessResult run_process(const Launch& launch, const std::stop_token& stop = {});

std::optional<std::filesystem::path> find_on_path(std::string_view name);

int this_process_id();

/// The folder that holds the running program.
std::filesystem::path program_folder();

} // namespace relaylens
