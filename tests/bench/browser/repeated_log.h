#pragma once

#include <cstdint>
#include <filesystem>

namespace relaylens::bench {

/// Writes a binlog that repeats the transactions of `sample`, a closed MySQL 8.4 binlog, until it has that
/// many transactions or bytes. GTIDs count up from 1, a millisecond apart, and positions and checksums are
/// right. A server would take hours to write as much. Returns the number of transactions.
std::uint64_t write_repeated_log(const std::filesystem::path& sample, const std::filesystem::path& target,
                                 std::uint64_t max_transactions, std::uint64_t max_bytes);

} // namespace relaylens::bench
