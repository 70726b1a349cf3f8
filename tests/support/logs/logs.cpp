#include "tests/support/logs/logs.h"

#include "models/log/files/file_source.h"

#include <libdeflate.h>

namespace relaylens::test {

Decoded decode_with(log::ChangeWriter& writer, const std::vector<std::filesystem::path>& paths) {
    Decoded decoded;
    try {
        const auto collect = [&](std::string_view text) { decoded.output += text; };
        decoded.unfinished = write_changes(*log::open_files(paths), nullptr, writer, collect, {}).has_value();
    } catch (const Error& fault) {
        decoded.fault = fault.what();
    }
    return decoded;
}

std::vector<binlog::Event> events_in(std::string_view log) {
    std::vector<binlog::Event> events;
    std::size_t position = binlog::file_magic.size();
    const auto format = binlog::parse_format(log.substr(position));
    while (position < log.size())
        position += events.emplace_back(event_at(log.substr(position), position, format)).bytes.size();
    return events;
}

void mend_checksum(std::string& log, const binlog::Event& event) {
    const std::size_t covered = event.bytes.size() - binlog::checksum_size;
    const std::uint32_t checksum = libdeflate_crc32(0, log.data() + event.position, covered);
    std::memcpy(log.data() + event.position + covered, &checksum, sizeof checksum);
}

} // namespace relaylens::test
