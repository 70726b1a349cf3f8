#pragma once

#include "models/log/pipeline/change_writer.h"

#include <filesystem>

namespace relaylens::test {

/// What `relaylens events` would make of some logs.
struct Decoded {
    std::string output;
    std::string fault; ///< Empty if there was none.
    bool unfinished = false;
};

Decoded decode_with(log::ChangeWriter& writer, const std::vector<std::filesystem::path>& paths);

/// The events of a whole log file, as views into it.
std::vector<binlog::Event> events_in(std::string_view log);

/// Makes the checksum of `event`, which is a view into `log`, fit its bytes again.
void mend_checksum(std::string& log, const binlog::Event& event);

} // namespace relaylens::test
