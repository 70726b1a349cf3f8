#pragma once

#include "models/log/files/log_file.h"
#include "models/log/index/transaction_index.h"

#include <functional>

namespace relaylens::log {

/// Reads indexed events back from their files.
class StoredEvents {
public:
    explicit StoredEvents(const TransactionIndex& index) : index_(index) {}

    /// Fills `block` with events from the start of `range`, at least one, under the name and position that
    /// they have in their log. Throws Error if the file is gone or has become shorter.
    TransactionIndex::Storage read(AddressRange range, Block& block);

private:
    const TransactionIndex& index_;
    std::optional<LogFile> file_;
};

/// Some transactions of an index, as if they were all of its log.
class IndexedSource : public EventSource {
public:
    explicit IndexedSource(const TransactionIndex& index) : index_(index), stored_(index) {}

    /// Before reading, in log order.
    void add(const TransactionRecord& transaction);

    bool read(Block& block, const std::stop_token& stop) override;
    /// Passes all that is left to `visitor`, or as much as it takes for `enough` to hold.
    void decode(binlog::Decoder& decoder, binlog::Visitor& visitor, const std::stop_token& stop,
                const std::function<bool()>& enough = {});
    /// Of an event in the latest block.
    EventAddress address_of(const binlog::Event& event) const { return address_of(event.position); }
    EventAddress address_of(std::uint64_t position) const {
        return block_address_ + (position - block_position_);
    }

private:
    const TransactionIndex& index_;
    StoredEvents stored_;
    std::deque<AddressRange> ranges_;
    std::shared_ptr<const LogFormat> format_;
    EventAddress block_address_{};
    std::uint64_t block_position_ = 0;
};

} // namespace relaylens::log
