#include "models/platform/io/keyboard.h"

#include <poll.h>
#include <termios.h>
#include <unistd.h>

namespace relaylens {

Keyboard::Keyboard() {
    termios settings{};
    if (::tcgetattr(STDIN_FILENO, &settings) != 0)
        return;
    // A background job that touches its terminal is stopped.
    const auto foreground = ::tcgetpgrp(STDIN_FILENO);
    ended_ = foreground > 0 && foreground != ::getpgrp();
    if (ended_)
        return;
    original_ = std::make_unique<termios>(settings);
    settings.c_lflag &= ~(ICANON | ECHO);
    settings.c_cc[VMIN] = 1;
    settings.c_cc[VSUSP] = _POSIX_VDISABLE;
    ::tcsetattr(STDIN_FILENO, TCSANOW, &settings);
}

Keyboard::~Keyboard() {
    if (original_)
        ::tcsetattr(STDIN_FILENO, TCSANOW, original_.get());
}

std::string Keyboard::read(std::chrono::milliseconds timeout) {
    pollfd input{ended_ ? -1 : STDIN_FILENO, POLLIN};
    if (::poll(&input, 1, static_cast<int>(timeout.count())) <= 0)
        return {};
    char bytes[64];
    const auto size = ::read(STDIN_FILENO, bytes, sizeof bytes);
    ended_ = size <= 0;
    const std::string_view keys(bytes, ended_ ? 0 : size);
    // An escape sequence arrives in one piece, and may hold digits.
    return std::string(keys.substr(0, keys.find('\x1b')));
}

} // namespace relaylens
