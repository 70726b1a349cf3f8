#include "models/log/index/indexed_source.h"

namespace relaylens::log {

TransactionIndex::Storage StoredEvents::read(AddressRange range, Block& block) {
    TransactionIndex::Storage storage = index_.storage_at(range.from);
    const Extent& extent = *storage.extent;
    if (!file_ || file_->path().native() != extent.path.native())
        file_.emplace(extent.path);
    const std::uint64_t wanted =
        std::max(std::min(range.to, storage.extent_end) - range.from, binlog::header_size);
    if (!file_->read(extent.offset_of(range.from), block, std::min(wanted, block_size)))
        throw Error(extent.path.string() + " has become shorter since it was opened. Open it again.");
    block.file = extent.log_name;
    block.position = extent.position_of(range.from);
    return storage;
}

void IndexedSource::add(const TransactionRecord& transaction) {
    if (!ranges_.empty() && ranges_.back().to == transaction.address)
        ranges_.back().to = transaction.end();
    else
        ranges_.push_back({transaction.address, transaction.end()});
}

bool IndexedSource::read(Block& block, const std::stop_token& stop) {
    if (stop.stop_requested())
        throw Cancelled();
    if (ranges_.empty())
        return false;
    AddressRange& range = ranges_.front();
    if (const auto storage = index_.storage_at(range.from); storage.format != format_) {
        format_ = storage.format;
        block.file = storage.extent->log_name;
        block.position = 0; // It does not start a file: in a relay log it may come within a transaction.
        block.bytes.clear();
        block.bytes.append(format_->event);
        return true;
    }
    stored_.read(range, block);
    block_address_ = range.from;
    block_position_ = block.position;
    range.from += block.bytes.size();
    if (range.from >= range.to)
        ranges_.pop_front();
    return true;
}

void IndexedSource::decode(binlog::Decoder& decoder, binlog::Visitor& visitor, const std::stop_token& stop,
                           const std::function<bool()>& enough) {
    for (Block block; !(enough && enough()) && read(block, stop);)
        decoder.decode(block.run(), visitor);
}

} // namespace relaylens::log
