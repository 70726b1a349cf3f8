#include "app/cli/standard_output.h"

#include "models/base/error.h"
#include "models/base/text.h"
#include "models/platform/io/standard_streams.h"

#include <fmt/format.h>

#include <cstdlib>

namespace relaylens::cli {

void print(std::string_view bytes) {
    try {
        write_standard_output(bytes);
    } catch (const SystemError& failure) {
        if (failure.code() == std::errc::broken_pipe)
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

bool output_takes_colour() {
    const char* refusal = std::getenv("NO_COLOR");
    return is_terminal(StandardStream::Output) && (!refusal || !*refusal);
}

} // namespace relaylens::cli
