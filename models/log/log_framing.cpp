#include "models/log/log_framing.h"

#include "models/base/text.h"
#include "models/binlog/decoder.h"

#include <fmt/format.h>

namespace relaylens::log {
namespace {

using namespace std::string_view_literals;

struct ArchiveFormat {
    std::string_view magic;
    std::string_view name;
    std::string_view unpacker;
    std::size_t offset = 0;
};

/// The first three are met only inside one another.
constexpr ArchiveFormat archive_formats[] = {
    {"\x1f\x8b", "gzip twice", "zcat"},    {"\x28\xb5\x2f\xfd", "zstd twice", "zstdcat"},
    {"\xfd\x37zXZ", "xz twice", "xzcat"},  {"BZh", "bzip2", "bzcat"},
    {"\x04\x22\x4d\x18", "lz4", "lz4cat"}, {"PK\x03\x04", "zip", "unzip -p"},
    {"7z\xbc\xaf", "7-Zip", "7z x -so"},   {"Rar!", "rar", "unrar p -inul"},
    {"\x1f\x9d", "compress", "zcat"},      {"\x5d\0\0"sv, "lzma", "lzcat"},
    {"LZIP", "lzip", "lzip -dc"},          {"\x89LZO", "lzop", "lzop -dc"},
    {"qpress10", "qpress", "qpress -do"},  {"ustar", "tar", "tar -xOf", 257}};

const ArchiveFormat* archive_format(binlog::Bytes head) {
    const auto* found = std::ranges::find_if(archive_formats, [&](const ArchiveFormat& format) {
        return head.size() > format.offset && head.substr(format.offset).starts_with(format.magic);
    });
    return found == std::end(archive_formats) ? nullptr : found;
}

constexpr std::string_view encrypted_magic = "\xfd\x62in";

bool is_mysqlbinlog_output(std::string head) {
    std::erase(head, '\0'); // PowerShell saves it as UTF-16.
    return std::ranges::any_of(std::array{"PSEUDO_SLAVE_MODE"sv, "PSEUDO_REPLICA_MODE"sv, "# at 4"sv,
                                          "end_log_pos"sv, "max_insert_delayed_threads"sv,
                                          "# The proper term is"sv},
                               [&](std::string_view mark) { return head.contains(mark); });
}

/// The header holds the event's size twice, as such and in its end position.
bool sizes_agree(const LogTail& tail, const binlog::Format& format) {
    if (tail.head.size() < binlog::header_size || format.relay_log)
        return true;
    const auto end = binlog::Event{tail.head}.logged_end_position();
    return end == 0 || end == static_cast<std::uint32_t>(tail.position + binlog::announced_size(tail.head));
}

} // namespace

void require_log(std::string_view name, binlog::Bytes head) {
    if (binlog::file_magic.starts_with(head.substr(0, binlog::file_magic.size())))
        return;
    if (head.starts_with(encrypted_magic))
        throw Error(fmt::format("{}: {}", name, binlog::encrypted_log_advice));
    if (const auto* format = archive_format(head))
        throw Error(fmt::format("{} is packed with {}. Unpack it first, or pipe it in: "
                                "{} FILE | relaylens events -",
                                name, format->name, format->unpacker));
    if (is_mysqlbinlog_output(std::string(head)))
        throw Error(fmt::format("{} is the text that mysqlbinlog prints. Give the binlog itself; "
                                "mysqlbinlog --read-from-remote-server --raw copies it from a server.",
                                name));
    throw Error(
        fmt::format("{} is not a binlog or relay log: the bytes at offset 0 are not fe 62 69 6e.", name));
}

bool may_hide_log(binlog::Bytes head) {
    return head.starts_with(encrypted_magic) || archive_format(head);
}

std::size_t whole_events_size(std::string_view file, std::uint64_t position, binlog::Bytes bytes) {
    std::size_t whole = 0;
    try {
        for (;;) {
            const std::size_t size = binlog::announced_size({bytes.data() + whole, bytes.size() - whole});
            if (size == 0 || size > bytes.size() - whole)
                return whole;
            whole += size;
        }
    } catch (const binlog::DecodeError& fault) {
        if (whole == 0)
            throw binlog::LogFault(file, position, fault.what());
        return whole;
    }
}

void require_sound_tail(const LogTail& tail, const binlog::Format* format, bool is_last_log) {
    const auto fail = [&](std::string_view cause) {
        throw binlog::LogFault(tail.file, tail.position, cause);
    };
    if (!format)
        return fail("the file is cut off before the end of its format description");
    if (tail.size == 0)
        return;
    if (!sizes_agree(tail, *format))
        fail("the event's size reaches past the end of the file and does not match its end position, so its "
             "header is damaged");
    if (is_last_log && may_be_growing(*format, {}))
        return;
    const auto size = binlog::announced_size(tail.head);
    fail(size == 0
             ? fmt::format("the file is cut off {} into an event's header", format_count(tail.size, "byte"))
             : fmt::format("the file is cut off {} into an event of {}", format_count(tail.size, "byte"),
                           format_count(size, "byte")));
}

bool may_be_growing(const binlog::Format& format, binlog::Bytes last_events) {
    // Replicas do not flag their open relay log. Aurora's logs exist only as downloads, which lose the flag.
    constexpr binlog::EventType aurora_padding{100};
    for (; !last_events.empty(); last_events.remove_prefix(binlog::announced_size(last_events))) {
        if (binlog::Event{last_events}.type() == aurora_padding)
            return true;
    }
    return format.in_use || format.relay_log;
}

} // namespace relaylens::log
