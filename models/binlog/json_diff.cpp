#include "models/base/text.h"
#include "models/binlog/input_limits.h"
#include "models/binlog/json_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <forward_list>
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

/// A value as it is stored, until a path leads into it.
struct Member {
    std::string_view key;
    JsonNode stored;
    std::optional<std::vector<Member*>> members;

    Member(std::string_view name, const JsonNode& node)
        : key(name), stored(node.type_code(), node.own_bytes()) {}

    bool is_object() const { return stored.kind() == JsonNode::Kind::Object; }
    /// What has been opened is written in the large format, which fits any size.
    std::uint8_t type() const {
        if (!members)
            return stored.type_code();
        return is_object() ? json_layout::LargeObject : json_layout::LargeArray;
    }
};

void append_member(std::string& out, const Member& value) {
    if (!value.members) {
        out += value.stored.bytes();
        return;
    }
    constexpr std::size_t width = 4;
    const std::span<Member* const> members = *value.members,
                                   keyed = members.first(value.is_object() ? members.size() : 0);
    const std::size_t start = out.size();
    out.resize(start + 2 * width + keyed.size() * (width + 2) + members.size() * (1 + width));
    std::size_t entry = start + 2 * width;
    const auto put = [&](std::size_t number, std::size_t size) {
        std::memcpy(&out[entry], &number, size);
        entry += size;
    };
    for (const Member* member : keyed) {
        put(out.size() - start, width);
        put(member->key.size(), 2);
        out += member->key;
    }
    for (const Member* member : members) {
        put(member->type(), 1);
        if (json_layout::is_inlined(member->type(), width)) {
            put(little_endian(member->stored.bytes()), width);
        } else {
            put(out.size() - start, width);
            append_member(out, *member);
        }
    }
    entry = start;
    put(members.size(), width);
    put(out.size() - start, width);
}

struct Slot {
    std::size_t index; ///< Where the member is, or would be inserted.
    bool exists;
};

Slot find_slot(std::span<Member* const> members, const Leg& leg) {
    if (leg.key) {
        const auto order = [](std::string_view key) { return std::pair(key.size(), key); };
        const auto found = std::ranges::lower_bound(members, order(*leg.key), {},
                                                    [&](const Member* member) { return order(member->key); });
        return {static_cast<std::size_t>(found - members.begin()),
                found != members.end() && (*found)->key == *leg.key};
    }
    if (leg.index >= members.size())
        return {leg.from_end ? 0 : members.size(), false};
    return {leg.from_end ? members.size() - 1 - leg.index : leg.index, true};
}

/// Takes any number of diffs, and is written out once. It keeps views of the document and of the diffs.
class EditedDocument {
public:
    explicit EditedDocument(Bytes document) : root_("", JsonNode::root(document)) {}

    void apply(const JsonDiff& diff) { edit(root_, parse_path(diff.path), diff); }

    std::string bytes() const {
        std::string document(1, static_cast<char>(root_.type()));
        append_member(document, root_);
        return document;
    }

private:
    void edit(Member& value, std::span<const Leg> legs, const JsonDiff& diff) {
        if (legs.empty()) {
            if (diff.operation != Operation::Replace)
                throw_bad_path(diff.path);
            value = Member(value.key, JsonNode::root(diff.document));
            return;
        }
        const Leg& leg = legs.front();
        if (value.stored.kind() != (leg.key ? JsonNode::Kind::Object : JsonNode::Kind::Array)) {
            // To a path, anything else is an array of one.
            if (leg.key || leg.index != 0)
                throw_bad_path(diff.path);
            return edit(value, legs.subspan(1), diff);
        }

        auto& members = open(value);
        const auto slot = find_slot(members, leg);
        const auto place = members.begin() + static_cast<std::ptrdiff_t>(slot.index);
        const bool is_last = legs.size() == 1;
        if (is_last && diff.operation == Operation::Insert) {
            if (leg.key && slot.exists)
                return edit(**place, {}, {.document = diff.document});
            count_moves(members.size() - slot.index);
            const std::string_view key = leg.key ? new_keys_.emplace_front(*leg.key) : std::string_view();
            members.insert(place, &all_.emplace_back(key, JsonNode::root(diff.document)));
        } else if (!slot.exists) {
            throw_bad_path(diff.path);
        } else if (is_last && diff.operation == Operation::Remove) {
            count_moves(members.size() - slot.index - 1);
            members.erase(place);
        } else {
            edit(**place, legs.subspan(1), diff);
        }
    }

    std::vector<Member*>& open(Member& value) {
        if (value.members)
            return *value.members;
        const json_layout::Container container(value.stored);
        auto& members = value.members.emplace();
        members.reserve(container.count());
        std::size_t total = 0;
        for (std::size_t index = 0; index < container.count(); ++index) {
            Member& member =
                all_.emplace_back(container.is_object() ? container.key(index) : "", container.child(index));
            total += member.key.size() + member.stored.bytes().size();
            members.push_back(&member);
        }
        if (total > container.bytes().size())
            json_layout::throw_damaged("its members overlap");
        return members;
    }

    void count_moves(std::size_t members) {
        constexpr std::uint64_t max_moves = 1'000'000'000;
        moves_ += members;
        if (moves_ > max_moves)
            throw DecodeError(
                fmt::format("the insertions and removals of a partial JSON update move more than {}",
                            format_count(max_moves, "member")));
    }

    Member root_;
    std::deque<Member> all_;
    std::forward_list<std::string> new_keys_;
    std::uint64_t moves_ = 0;
};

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
    EditedDocument edited(document);
    for (const auto& diff : parse_json_diffs(diffs))
        edited.apply(diff);
    return edited.bytes();
}

} // namespace relaylens::binlog
