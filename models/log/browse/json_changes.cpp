#include "models/log/browse/json_changes.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace relaylens::log {
namespace {

using ImageSide = std::optional<binlog::JsonNode>;

std::optional<std::string> text_of_side(const ImageSide& side) {
    if (!side)
        return std::nullopt;
    TextBuffer text;
    binlog::write_json(text, *side, binlog::JsonSpacing::AsServer);
    return std::string(text.view());
}

std::string member_step(std::string_view key) {
    const auto is_plain = [](unsigned char c) { return std::isalnum(c) || c == '_'; };
    const bool bare = !key.empty() && !std::isdigit(static_cast<unsigned char>(key.front())) &&
                      std::ranges::all_of(key, is_plain);
    return bare ? fmt::format(".{}", key) : fmt::format(".{:?}", key);
}

struct Comparison {
    std::size_t limit;
    std::vector<JsonChange> changes;

    void compare(const std::string& path, const ImageSide& before, const ImageSide& after) {
        using enum binlog::JsonNode::Kind;
        if (changes.size() == limit)
            return;
        const bool alike = before && after && before->kind() == after->kind();
        if (alike && before->kind() == Object)
            return compare_members(path, *before, *after);
        if (alike && before->kind() == Array)
            return compare_elements(path, *before, *after);
        if (JsonChange change{path, text_of_side(before), text_of_side(after)}; change.before != change.after)
            changes.push_back(std::move(change));
    }

    void compare_members(const std::string& path, const binlog::JsonNode& before,
                         const binlog::JsonNode& after) {
        std::map<std::string_view, std::pair<ImageSide, ImageSide>> members;
        for (std::size_t i = 0; i < before.size(); ++i)
            members[before.key(i)].first = before.child(i);
        for (std::size_t i = 0; i < after.size(); ++i)
            members[after.key(i)].second = after.child(i);
        for (const auto& [key, sides] : members)
            compare(path + member_step(key), sides.first, sides.second);
    }

    void compare_elements(const std::string& path, const binlog::JsonNode& before,
                          const binlog::JsonNode& after) {
        const auto element = [](const binlog::JsonNode& array, std::size_t i) {
            return i < array.size() ? ImageSide(array.child(i)) : std::nullopt;
        };
        for (std::size_t i = 0; i < std::max(before.size(), after.size()); ++i)
            compare(fmt::format("{}[{}]", path, i), element(before, i), element(after, i));
    }
};

} // namespace

std::vector<JsonChange> json_changes(const binlog::JsonNode& before, const binlog::JsonNode& after,
                                     std::size_t limit) {
    // Writing refuses deep nesting and members that share their bytes, which would be compared without end.
    TextBuffer discarded(4096, [](std::string_view) {});
    for (const auto& document : {before, after})
        binlog::write_json(discarded, document, binlog::JsonSpacing::Compact);
    Comparison comparison{limit};
    comparison.compare("$", before, after);
    return std::move(comparison.changes);
}

} // namespace relaylens::log
