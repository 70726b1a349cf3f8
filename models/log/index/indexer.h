#pragma once

#include "models/log/files/log_file.h"
#include "models/log/index/transaction_index.h"

#include <functional>

namespace relaylens::log {

/// Fills an index from runs of events, verifying their checksums and counting rows but decoding no values.
class Indexer {
public:
    /// Told of what a reader should know although it is no transaction: an Incident event.
    using Warn = std::function<void(const std::string&)>;

    Indexer(TransactionIndex& index, Warn warn);
    ~Indexer();

    /// The bytes of `run` must be readable at `offset` in `path`. Throws LogFault, once the whole
    /// transactions before the fault are in the index.
    void add(const binlog::EventRun& run, const std::filesystem::path& path, std::uint64_t offset);
    /// The same on several cores, for the whole events of `file` from `position` on. `on_read` is shown
    /// each block in turn, from any thread. After `stop` it returns early, with all that was read indexed.
    void add(const LogFile& file, std::uint64_t position, const std::function<void(const Block&)>& on_read,
             const std::stop_token& stop);
    /// The transaction that has begun and not ended, if any.
    const binlog::Transaction* unfinished() const;
    /// Forgets that transaction, so as to go on with another file after a fault.
    void start_afresh();

private:
    class Parts;
    std::unique_ptr<Parts> parts_;
};

} // namespace relaylens::log
