#pragma once

#include <cstdint>
#include <string_view>

namespace relaylens::sql {

/// The part of sql_mode that decides how text is split into tokens. By default it is unknown, as for text
/// from a process list.
struct Mode {
    /// Ordinary under NO_BACKSLASH_ESCAPES. Unknown is read as Escapes, but not relied on.
    enum class Backslash : std::uint8_t { Unknown, Escapes, Ordinary };

    Backslash backslash = Backslash::Unknown;
    bool ansi_quotes = false; ///< "This" is known to be a name.

    /// From the bits of sql_mode, as a binlog has them.
    static constexpr Mode of(std::uint64_t bits) {
        return {(bits & 1U << 20) != 0 ? Backslash::Ordinary : Backslash::Escapes, (bits & 1U << 2) != 0};
    }
    bool operator==(const Mode&) const = default;
};

/// A statement in UTF-8, with what it takes to read it. binlog::SqlText gives one for a logged statement.
struct StatementText {
    std::string_view text;
    std::string_view default_schema;
    Mode mode;
};

} // namespace relaylens::sql
