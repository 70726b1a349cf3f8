#include "app/cli/standard_output.h"

#include "models/base/error.h"
#include "models/base/files.h"
#include "models/base/text.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>

namespace relaylens::cli {

void print(std::string_view bytes) {
    try {
        write_all(STDOUT_FILENO, bytes, "the output");
    } catch (const SystemError& failure) {
        if (failure.code() == EPIPE)
            throw OutputClosed();
        throw;
    }
}

void print_screen(std::string_view text) {
    print("\x1b[H\x1b[J" + std::string(text));
}

void complain(std::string_view message) {
    for (const auto line : split(message, '\n'))
        fmt::print(stderr, "relaylens: {}\n", printable(line));
}

bool output_is_terminal() {
    return ::isatty(STDOUT_FILENO) != 0;
}

bool output_takes_colour() {
    const char* refusal = std::getenv("NO_COLOR");
    return output_is_terminal() && (!refusal || !*refusal);
}

} // namespace relaylens::cli
