#include "models/log/cache/disk.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace relaylens::log {

std::string escape_name(std::string_view name) {
    std::string word;
    for (const char c : name) {
        const bool plain = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
                           (!word.empty() && std::string_view(".-_:@").contains(c));
        word += plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
    return word;
}

std::string unescape_name(std::string_view word) {
    std::string name;
    for (std::size_t i = 0; i < word.size(); ++i) {
        auto byte = static_cast<unsigned char>(word[i]);
        if (byte == '%' && i + 2 < word.size()) {
            std::from_chars(word.data() + i + 1, word.data() + i + 3, byte, 16);
            i += 2;
        }
        name += static_cast<char>(byte);
    }
    return name;
}

bool try_remove(const std::filesystem::path& path) {
    std::error_code failure;
    return std::filesystem::remove(path, failure);
}

std::vector<std::filesystem::path> entries_of(const std::filesystem::path& folder) {
    std::vector<std::filesystem::path> entries;
    std::error_code gone;
    for (std::filesystem::directory_iterator entry(folder, gone), end; entry != end; entry.increment(gone)) {
        if (!entry->path().filename().native().starts_with('.'))
            entries.push_back(entry->path());
    }
    std::ranges::sort(entries);
    return entries;
}

} // namespace relaylens::log
