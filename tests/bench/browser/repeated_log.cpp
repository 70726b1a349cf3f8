#include "tests/bench/browser/repeated_log.h"

#include "models/base/text_buffer.h"
#include "models/binlog/event.h"
#include "models/platform/io/files.h"

#include <libdeflate.h>

namespace relaylens::bench {
namespace {

// Offsets within an event.
constexpr std::size_t end_position_at = 13;
constexpr std::size_t gtid_number_at = binlog::header_size + 17;
constexpr std::size_t commit_time_at = binlog::header_size + 42;

void store(char* at, std::uint64_t value, std::size_t size) {
    std::memcpy(at, &value, size);
}

} // namespace

std::uint64_t write_repeated_log(const std::filesystem::path& sample, const std::filesystem::path& target,
                                 std::uint64_t max_transactions, std::uint64_t max_bytes) {
    const std::string log = read_file(sample);
    std::vector<binlog::Event> events;
    for (binlog::Bytes rest = binlog::Bytes(log).substr(binlog::file_magic.size()); !rest.empty();) {
        const binlog::Event event{rest.substr(0, binlog::announced_size(rest))};
        if (event.type() == binlog::EventType::Gtid ||
            (!events.empty() && event.type() != binlog::EventType::Rotate))
            events.push_back(event);
        rest.remove_prefix(event.bytes.size());
    }

    std::uint64_t count = 0;
    replace_file(target, [&](const WriteBytes& write) {
        TextBuffer out(4 << 20, write);
        std::uint64_t position = events.front().bytes.data() - log.data();
        out.append(log.substr(0, position));
        for (std::size_t i = 0;; i = (i + 1) % events.size()) {
            const bool begins = events[i].type() == binlog::EventType::Gtid;
            if (begins && (count == max_transactions || position >= max_bytes))
                break;
            count += begins ? 1 : 0;
            const std::uint64_t microseconds = events.front().timestamp() * 1'000'000ULL + count * 1000;
            const std::size_t size = events[i].bytes.size(), checked = size - binlog::checksum_size;
            char* copy = out.room(size);
            events[i].bytes.copy(copy, size);
            store(copy, microseconds / 1'000'000, 4);
            store(copy + end_position_at, position += size, 4);
            if (begins) {
                store(copy + gtid_number_at, count, 8);
                store(copy + commit_time_at, microseconds, 7);
            }
            store(copy + checked, libdeflate_crc32(0, copy, checked), binlog::checksum_size);
            out.advance_to(copy + size);
            out.end_record();
        }
        out.flush();
    });
    return count;
}

} // namespace relaylens::bench
