#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace relaylens::gtid {

struct Uuid {
    std::array<std::uint8_t, 16> bytes{};

    /// Accepts either letter case, with or without dashes.
    static std::optional<Uuid> parse(std::string_view text);
    std::string text() const;
    auto operator<=>(const Uuid&) const = default;
};

/// Who numbers a run of transactions: a server, or one of its tags.
struct Origin {
    Uuid uuid;
    std::string tag; ///< Lower case; empty for untagged transactions.

    std::string text() const;
    auto operator<=>(const Origin&) const = default;
};

/// One MySQL transaction.
struct Gtid {
    Origin origin;
    std::int64_t number = 0;

    std::string text() const;
    auto operator<=>(const Gtid&) const = default;
};

} // namespace relaylens::gtid
