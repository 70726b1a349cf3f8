#pragma once

#include "models/platform/io/child_process.h"
#include "models/platform/io/temporary_folder.h"

namespace relaylens::test {

/// An empty home folder, so that a test neither reads nor changes the real user's files.
class Home {
public:
    Home();
    Home(const Home&) = delete;
    Home& operator=(const Home&) = delete;
    ~Home();

    const std::filesystem::path& path() const { return folder_.path(); }
    std::filesystem::path operator/(const std::filesystem::path& name) const { return folder_ / name; }

    /// The built `relaylens`, living and working in this folder. Give it to ChildProcess or run_process.
    Launch relaylens(std::vector<std::string> arguments) const;
    /// Runs that to its end.
    ProcessResult run(std::vector<std::string> arguments, std::string input = {}) const;

    /// Makes it the home of this process too, for as long as it exists. Call it before starting threads.
    void move_in();

private:
    TemporaryFolder folder_;
    Environment environment_;
    Environment displaced_;
};

} // namespace relaylens::test
