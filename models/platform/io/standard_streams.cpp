#include "models/platform/io/standard_streams.h"

#include "models/platform/io/unique_fd.h"

#include <unistd.h>

namespace relaylens {

bool is_terminal(StandardStream stream) {
    return ::isatty(std::to_underlying(stream)) != 0;
}

void write_standard_output(std::string_view bytes) {
    write_all(STDOUT_FILENO, bytes, "the output");
}

} // namespace relaylens
