#include "app/cli/progress_line.h"

#include "app/cli/standard_output.h"
#include "models/base/diagnostic_log.h"
#include "models/base/text.h"
#include "models/platform/io/standard_streams.h"

#include <fmt/format.h>

namespace relaylens::cli {
namespace {

using std::chrono::steady_clock;

constexpr std::chrono::milliseconds first_delay{500};
constexpr std::chrono::milliseconds redraw_interval{100};

} // namespace

ProgressLine::ProgressLine()
    : on_terminal_(is_terminal(StandardStream::Errors) && !diagnostics_enabled()),
      shares_terminal_(on_terminal_ && is_terminal(StandardStream::Output)),
      due_(steady_clock::now() + first_delay) {}

ProgressLine::~ProgressLine() {
    erase();
}

void ProgressLine::update(const std::function<std::string()>& text) {
    if (!on_terminal_)
        return;
    const std::scoped_lock lock(mutex_);
    if (steady_clock::now() < due_)
        return;
    // Wrapping is off meanwhile, because a wrapped line could not be rewritten.
    fmt::print(stderr, "\r\x1b[?7l{}\x1b[K\x1b[?7h", printable(text()));
    shown_ = true;
    due_ = steady_clock::now() + redraw_interval;
}

void ProgressLine::note(std::string_view message) {
    const std::scoped_lock lock(mutex_);
    erase();
    fmt::print(stderr, "relaylens: {}\n", printable(message));
}

void ProgressLine::print(std::string_view bytes) {
    if (!shares_terminal_ || bytes.empty())
        return cli::print(bytes);
    const std::scoped_lock lock(mutex_);
    erase();
    cli::print(bytes);
    due_ = bytes.ends_with('\n') ? steady_clock::now() + first_delay : steady_clock::time_point::max();
}

void ProgressLine::erase() {
    if (std::exchange(shown_, false))
        std::fputs("\r\x1b[K", stderr);
}

} // namespace relaylens::cli
