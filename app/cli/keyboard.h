#pragma once

#include "models/base/time.h"

#include <termios.h>

#include <optional>

namespace relaylens::cli {

/// Keys from standard input, as they are pressed and without echo.
class Keyboard {
public:
    Keyboard();
    Keyboard(const Keyboard&) = delete;
    Keyboard& operator=(const Keyboard&) = delete;
    ~Keyboard();

    /// Waits up to `timeout`, also when the input has ended. Keys such as arrows are left out.
    std::string read(std::chrono::milliseconds timeout);

private:
    std::optional<termios> original_;
    bool ended_ = false;
};

} // namespace relaylens::cli
