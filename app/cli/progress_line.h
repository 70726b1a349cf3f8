#pragma once

#include <chrono>
#include <functional>
#include <mutex>
#include <string>

namespace relaylens::cli {

/// One line on standard error that is rewritten in place, if that is a terminal and the work takes a while.
/// Other output must pass through here, so that it does not land in that line. Any thread may use it.
class ProgressLine {
public:
    ProgressLine();
    ~ProgressLine();

    /// Cheap enough to call often: `text` is asked only when the line is due to be drawn.
    void update(const std::function<std::string()>& text);
    /// A line that stays, on standard error.
    void note(std::string_view message);
    /// To standard output. Throws OutputClosed.
    void print(std::string_view bytes);

private:
    void erase();

    const bool on_terminal_;
    const bool shares_terminal_;
    std::mutex mutex_;
    std::chrono::steady_clock::time_point due_;
    bool shown_ = false;
};

} // namespace relaylens::cli
