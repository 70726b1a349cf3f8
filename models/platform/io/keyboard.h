#pragma once

#include "models/base/time.h"

#include <memory>

struct termios;

namespace relaylens {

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
    std::unique_ptr<termios> original_;
    bool ended_ = false;
};

} // namespace relaylens
