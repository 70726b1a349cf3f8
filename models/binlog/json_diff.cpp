#include "models/base/text.h"
#include "models/binlog/input_limits.h"
#include "models/binlog/json_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

namespace relaylens::binlog {
namespace {

using Operation = JsonDiff::Operation;

/// One step of a path: .key, [index] or [last-index].
struct Leg {
    std::optional<std::string> key;
    std::size_t index = 0;
    bool from_end = false;
};

[[noreturn]] void throw_bad_path(std::string_view path) {
    throw DecodeError(
        fmt::format("a partial JSON update does not fit its document at {}", printable(path.substr(0, 200))));
}

/// The server writes paths itself, so only control characters have \u escapes.
std::optional<std::string> take_quoted_key(Cursor& path) {
    std::string key;
    for (char next; (next = static_cast<char>(path.u8())) != '"'; key += next) {
        if (next != '\\')
            continue;
        next = static_cast<char>(path.u8());
        if (const auto named = std::string_view("bfnrt").find(next); named != std::string_view::npos) {
            next = "\b\f\n\r\t"[named];
        } else if (next == 'u') {
            const auto digits = path.take(4);
            if (std::from_chars(digits.begin(), digits.end(), next, 16) !=
                std::from_chars_result{digits.end(), {}})
                return std::nullopt;
        }
    }
    return key;
}

std::optional<Leg> take_leg(Cursor& path) {
    const auto take_until = [&](std::string_view ends) {
        return path.take(std::min(path.rest().find_first_of(ends), path.left()));
    };
    const auto opening = path.u8();
    if (opening == '.' && !path.rest().starts_with('"'))
        return Leg{.key = std::string(take_until(".["))};
    if (opening == '.') {
        path.take(1);
        return take_quoted_key(path).transform([](std::string key) { return Leg{.key = std::move(key)}; });
    }
    if (opening != '[')
        return std::nullopt;
    const auto cell = take_until("]");
    path.take(1);
    if (cell == "last")
        return Leg{.from_end = true};
    const bool from_end = cell.starts_with("last-");
    return parse_number<std::size_t>(cell.substr(from_end ? 5 : 0)).transform([&](std::size_t index) {
        return Leg{.index = index, .from_end = from_end};
    });
}

std::vector<Leg> parse_path(std::string_view text) {
    if (!text.starts_with('$'))
        throw_bad_path(text);
    std::vector<Leg> legs;
    for (Cursor path(text.substr(1)); !path.at_end();) {
        auto leg = take_leg(path);
        if (!leg)
            throw_bad_path(text);
        if (legs.size() == max_json_depth)
            json_layout::throw_too_deep();
        legs.push_back(std::move(*leg));
    }
    return legs;
}

struct Member {
    std::string_view key;
    std::uint8_t type;
    Bytes bytes;

    Member(std::string_view name, const JsonNode& node)
        : key(name), type(node.type_code()), bytes(node.own_bytes()) {}
};

std::vector<Member> members_of(const json_layout::Container& container) {
    std::vector<Member> members;
    std::size_t total = 0;
    for (std::size_t index = 0; index < container.count(); ++index) {
        const auto& member =
            members.emplace_back(container.is_object() ? container.key(index) : "", container.child(index));
        total += member.key.size() + member.bytes.size();
    }
    if (total > container.bytes().size())
        json_layout::throw_damaged("its members overlap");
    return members;
}

/// A document of these members, in the large format, which fits any size.
std::string assemble(bool is_object, std::span<const Member> members) {
    constexpr std::size_t width = 4;
    const auto header_size = 2 * width + members.size() * (1 + width + (is_object ? width + 2 : 0));
    std::string entries, contents;
    const auto add_number = [](std::string& out, std::size_t number, std::size_t size) {
        out.append(reinterpret_cast<const char*>(&number), size);
    };
    const auto add_content = [&](Bytes bytes) {
        add_number(entries, header_size + contents.size(), width);
        contents += bytes;
    };
    for (const auto& member : members.first(is_object ? members.size() : 0)) {
        add_content(member.key);
        add_number(entries, member.key.size(), 2);
    }
    for (const auto& member : members) {
        entries += static_cast<char>(member.type);
        if (json_layout::is_inlined(member.type, width))
            add_number(entries, little_endian(member.bytes), width);
        else
            add_content(member.bytes);
    }
    std::string document(1, is_object ? json_layout::LargeObject : json_layout::LargeArray);
    add_number(document, members.size(), width);
    add_number(document, header_size + contents.size(), width);
    return document.append(entries).append(contents);
}

struct Slot {
    std::size_t index; ///< Where the member is, or would be inserted.
    bool exists;
};

Slot find_slot(std::span<const Member> members, const Leg& leg) {
    if (leg.key) {
        const auto order = [](std::string_view key) { return std::pair(key.size(), key); };
        const auto found = std::ranges::find_if(
            members, [&](const Member& member) { return order(member.key) >= order(*leg.key); });
        return {static_cast<std::size_t>(found - members.begin()),
                found != members.end() && found->key == *leg.key};
    }
    if (leg.index >= members.size())
        return {leg.from_end ? 0 : members.size(), false};
    return {leg.from_end ? members.size() - 1 - leg.index : leg.index, true};
}

/// The document that `node` becomes.
std::string edited(const JsonNode& node, std::span<const Leg> legs, const JsonDiff& diff) {
    if (legs.empty() && diff.operation == Operation::Replace)
        return std::string(diff.document);
    if (legs.empty())
        throw_bad_path(diff.path);
    const Leg& leg = legs.front();
    if (node.kind() != (leg.key ? JsonNode::Kind::Object : JsonNode::Kind::Array)) {
        // To a path, anything else is an array of one.
        if (leg.key || leg.index != 0)
            throw_bad_path(diff.path);
        return edited(node, legs.subspan(1), diff);
    }

    auto members = members_of(json_layout::Container(node));
    const auto slot = find_slot(members, leg);
    const auto place = members.begin() + static_cast<std::ptrdiff_t>(slot.index);
    const bool is_last = legs.size() == 1;
    std::string child;
    if (is_last && diff.operation == Operation::Insert) {
        const Member member(leg.key ? std::string_view(*leg.key) : "", JsonNode::root(diff.document));
        if (leg.key && slot.exists)
            *place = member;
        else
            members.insert(place, member);
    } else if (!slot.exists) {
        throw_bad_path(diff.path);
    } else if (is_last && diff.operation == Operation::Remove) {
        members.erase(place);
    } else {
        child = edited({place->type, place->bytes}, legs.subspan(1), diff);
        *place = Member(place->key, JsonNode::root(child));
    }
    return assemble(leg.key.has_value(), members);
}

} // namespace

std::string_view JsonDiff::operation_name() const {
    return operation == Operation::Replace ? "replace" : operation == Operation::Insert ? "insert" : "remove";
}

std::vector<JsonDiff> parse_json_diffs(Bytes diffs) {
    std::vector<JsonDiff> parsed;
    for (Cursor cursor(diffs); !cursor.at_end();) {
        auto& diff = parsed.emplace_back(static_cast<Operation>(cursor.u8()));
        if (diff.operation > Operation::Remove)
            json_layout::throw_damaged("a partial update has an unknown operation");
        diff.path = cursor.take(cursor.packed());
        if (diff.operation != Operation::Remove)
            diff.document = cursor.take(cursor.packed());
    }
    return parsed;
}

std::string apply_json_diffs(Bytes document, Bytes diffs) {
    std::string result(document);
    for (const auto& diff : parse_json_diffs(diffs))
        result = edited(JsonNode::root(result), parse_path(diff.path), diff);
    return result;
}

} // namespace relaylens::binlog
