#include "models/platform/io/terminal_password.h"

#include "models/base/error.h"
#include "models/base/text.h"
#include "models/platform/io/unique_fd.h"

#include <fcntl.h>
#include <poll.h>
#include <termios.h>
#include <unistd.h>

namespace relaylens {
namespace {

std::optional<std::string> read_password_line(int fd, const std::stop_token& stop) {
    constexpr std::size_t max_length = 65536;
    constexpr int stop_check_ms = 50;
    std::string line;
    while (line.size() <= max_length) {
        if (stop.stop_requested())
            throw Cancelled();
        if (pollfd input{fd, POLLIN}; ::poll(&input, 1, stop_check_ms) <= 0)
            continue;
        char next = 0;
        const bool ended = ::read(fd, &next, 1) != 1;
        if (ended && line.empty())
            return std::nullopt;
        if (ended || next == '\n')
            return line.substr(0, line.size() - (line.ends_with('\r') ? 1 : 0));
        line += next;
    }
    throw UsageError("The password is longer than " + format_bytes(max_length));
}

class EchoOff {
public:
    explicit EchoOff(int terminal) : terminal_(terminal) {
        ::tcgetattr(terminal_, &before_);
        auto silent = before_;
        silent.c_lflag = (silent.c_lflag & ~ECHO) | ECHONL;
        ::tcsetattr(terminal_, TCSANOW, &silent);
    }
    EchoOff(const EchoOff&) = delete;
    EchoOff& operator=(const EchoOff&) = delete;
    ~EchoOff() { ::tcsetattr(terminal_, TCSANOW, &before_); }

private:
    int terminal_;
    termios before_{};
};

} // namespace

std::optional<std::string> ask_on_terminal(const std::string& account, const std::stop_token& stop) {
    const UniqueFd terminal(::open("/dev/tty", O_RDWR | O_CLOEXEC));
    if (!terminal)
        return std::nullopt;
    const EchoOff hidden(terminal.get());
    write_all(terminal.get(), "Password for " + printable(account) + ": ", "the terminal");
    auto password = read_password_line(terminal.get(), stop);
    if (!password)
        throw Cancelled();
    return password;
}

std::optional<std::string> read_piped_password(const std::stop_token& stop) {
    return read_password_line(STDIN_FILENO, stop);
}

} // namespace relaylens
