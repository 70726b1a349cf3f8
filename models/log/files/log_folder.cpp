#include "models/log/files/log_folder.h"

#include "models/log/files/input_stream.h"
#include "models/log/log_framing.h"
#include "models/log/log_name.h"
#include "models/log/place.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace relaylens::log {
namespace {

struct FolderEntry {
    std::filesystem::path path;
    std::string name; ///< Of the log that it would be.
    std::string head;
    std::string read_error;

    bool is_log() const {
        return head.starts_with(binlog::file_magic) &&
               head.size() >= binlog::file_magic.size() + binlog::header_size;
    }
    binlog::Event first_event() const { return {std::string_view(head).substr(binlog::file_magic.size())}; }
    bool is_relay_log() const { return (first_event().flags() & binlog::event_flag::relay_log) != 0; }
};

std::vector<FolderEntry> read_entries(const std::filesystem::path& folder) {
    constexpr std::size_t enough_to_tell = 512;
    std::vector<FolderEntry> entries;
    std::error_code failure, unknown;
    for (const auto& file : std::filesystem::directory_iterator(folder, failure)) {
        if (file.is_directory(unknown) || file.is_other(unknown))
            continue;
        FolderEntry entry{file.path(), log_name(file.path())};
        try {
            entry.head = read_head(entry.path, enough_to_tell);
        } catch (const Error& error) {
            if (symlink_status(entry.path, unknown).type() == std::filesystem::file_type::not_found)
                continue; // A server removes files at any time.
            entry.read_error = error.what();
        }
        entries.push_back(std::move(entry));
    }
    if (failure)
        throw SystemError("Cannot list " + folder.native(), failure);
    return entries;
}

/// bin.000042 for bin.000042.md5 or bin.000042-old. Empty if the name has no such number.
std::string numbered_part(const std::string& name) {
    for (auto dot = name.find('.'); dot != name.npos; dot = name.find('.', dot + 1)) {
        if (auto part = name.substr(0, name.find_first_not_of("0123456789", dot + 1)); log_number(part))
            return part;
    }
    return {};
}

/// What servers keep beside their logs, and dumps.
bool is_named_as_no_log(const std::string& name) {
    constexpr std::array<std::string_view, 8> extensions{".pem", ".cnf", ".pid",  ".sock",
                                                         ".err", ".sql", ".info", ".index"};
    return name.starts_with("aria_log") || name.starts_with("gcache.page.") || name.starts_with("._") ||
           std::ranges::contains(extensions, std::filesystem::path(name).extension().native());
}

class Folder {
public:
    explicit Folder(std::filesystem::path path) : path_(std::move(path)), entries_(read_entries(path_)) {
        for (const FolderEntry& entry : entries_) {
            if (entry.is_log()) {
                names_.insert(entry.name);
                series_.insert(log_series(entry.path));
            }
        }
    }

    std::vector<std::filesystem::path> logs() && {
        std::erase_if(entries_, [&](const FolderEntry& entry) { return !may_be_log(entry); });
        if (entries_.empty())
            throw Error(fmt::format("{} holds no binlogs or relay logs.", path_.native()));
        std::ranges::sort(entries_, [](const FolderEntry& left, const FolderEntry& right) {
            const auto order = compare_log_names(left.name, right.name);
            return order != 0 ? order < 0 : left.path < right.path;
        });
        require_one_kind();
        const bool names_give_order = std::ranges::all_of(entries_, [&](const FolderEntry& entry) {
            return log_number(entry.path) && log_series(entry.path) == log_series(entries_.front().path);
        });
        if (names_give_order)
            require_one_file_for_each_log();
        else
            sort_by_content();
        std::vector<std::filesystem::path> paths;
        paths.reserve(entries_.size());
        for (const FolderEntry& entry : entries_)
            paths.push_back(entry.path);
        return paths;
    }

private:
    bool may_be_log(const FolderEntry& entry) const {
        if (entry.head.starts_with(binlog::file_magic))
            return true;
        const std::string numbered = numbered_part(entry.name);
        const bool in_series = !numbered.empty() && series_.contains(log_series(path_ / numbered));
        if (in_series && (entry.name == numbered || !names_.contains(numbered)))
            return true;
        if (is_named_as_no_log(entry.name))
            return false;
        if (!entry.read_error.empty() || may_hide_log(entry.head))
            return true;
        // What is left beside a log is its checksum or its index, and text with a date is an error log.
        const bool is_text = !entry.head.empty() &&
                             std::ranges::none_of(entry.head, [](unsigned char byte) { return byte < '\t'; });
        return !numbered.empty() && !names_.contains(numbered) && (!is_text || series_.empty());
    }

    void require_one_kind() const {
        std::set<bool> kinds;
        for (const FolderEntry& entry : entries_) {
            if (entry.is_log())
                kinds.insert(entry.is_relay_log());
        }
        if (kinds.size() > 1)
            throw Error(
                fmt::format("{} holds both binlogs and relay logs, which repeat each other's changes. "
                            "Give the .index file of those that you mean.",
                            path_.native()));
    }

    void require_one_file_for_each_log() const {
        if (const auto first = std::ranges::adjacent_find(entries_, {}, &FolderEntry::name);
            first != entries_.end())
            throw Error(
                fmt::format("{} and {} both stand for one log, and either may be incomplete. Move one "
                            "away, or name the files to read.",
                            first[0].path.native(), first[1].path.filename().native()));
    }

    void sort_by_content() {
        for (const FolderEntry& entry : entries_) {
            if (!entry.is_log())
                throw Error(
                    fmt::format("{}\nIt may hold changes, so the folder is not read without it. Move it "
                                "away, or name the files to read.",
                                why_unreadable(entry)));
        }
        require_one_file_for_each_log();
        const auto creation = [](const FolderEntry& entry) {
            return std::pair(entry.first_event().server_id(), entry.first_event().timestamp());
        };
        const auto number = [](const FolderEntry& entry) { return log_number(numbered_part(entry.name)); };
        std::ranges::stable_sort(entries_, {}, [&](const FolderEntry& entry) {
            return std::pair(creation(entry), number(entry));
        });
        const auto tied = std::ranges::adjacent_find(entries_, [&](const auto& left, const auto& right) {
            return creation(left) == creation(right) && !number(left);
        });
        if (tied != entries_.end())
            throw Error(fmt::format("{} and {} were begun in the same second, and their names give no order. "
                                    "Name the files to read, oldest first.",
                                    tied[0].path.native(), tied[1].path.filename().native()));
    }

    static std::string why_unreadable(const FolderEntry& entry) {
        try {
            require_log(entry.path.native(), entry.head);
        } catch (const Error& error) {
            return error.what();
        }
        return entry.read_error.empty() ? entry.path.native() + " is empty or cut off." : entry.read_error;
    }

    std::filesystem::path path_;
    std::vector<FolderEntry> entries_;
    /// Of the logs that can be read.
    std::set<std::string> names_;
    std::set<std::filesystem::path> series_;
};

} // namespace

std::vector<std::filesystem::path> logs_in_folder(const std::filesystem::path& folder) {
    return Folder(folder).logs();
}

} // namespace relaylens::log
