#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace relaylens::gtid {

/// One MariaDB transaction. Sequence numbers rise within a domain, whichever server writes.
struct MariadbGtid {
    std::uint32_t domain = 0;
    std::uint32_t server_id = 0;
    std::uint64_t sequence = 0;

    /// Reads "0-1-42".
    static std::optional<MariadbGtid> parse(std::string_view text);
    std::string text() const;
    auto operator<=>(const MariadbGtid&) const = default;
};

/// The latest transactions of a MariaDB server: one per domain (the `gtid_*_pos` variables), or one per
/// domain and server (`gtid_binlog_state`).
class MariadbPosition {
public:
    /// Reads "0-1-42,1-2-7". Throws UsageError.
    static MariadbPosition parse(std::string_view text);
    std::string text() const;

    /// Ordered by domain, then by server.
    std::span<const MariadbGtid> gtids() const { return gtids_; }
    bool empty() const { return gtids_.empty(); }
    /// The highest sequence number in `domain`; 0 if it has none.
    std::uint64_t sequence_in(std::uint32_t domain) const;

    /// Makes `gtid` the only one of its domain.
    void advance(const MariadbGtid& gtid);

    bool operator==(const MariadbPosition&) const = default;

private:
    std::vector<MariadbGtid> gtids_;
};

} // namespace relaylens::gtid
