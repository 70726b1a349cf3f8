#include "models/log/index/indexed_source.h"

namespace relaylens::log {

TransactionIndex::Storage StoredEvents::read(AddressRange range, Block& block) {
    TransactionIndex::Storage storage = index_.storage_at(range.first);
    const Extent& extent = *storage.extent;
    if (!file_ || file_->path().native() != extent.path.native())
        file_.emplace(extent.path);
    const std::uint64_t wanted =
        std::max(std::min(range.end, storage.extent_end) - range.first, binlog::header_size);
    if (!file_->read(extent.offset_of(range.first), block, std::min(wanted, block_size)))
        throw Error(extent.path.string() + " has become shorter since it was opened. Open it again.");
    block.file = extent.log_name;
    block.position = extent.position_of(range.first);
    return storage;
}

void IndexedSource::add(const TransactionRecord& transaction) {
    if (!ranges_.empty() && ranges_.back().end == transaction.address)
        ranges_.back().end = transaction.end();
    else
        ranges_.push_back({transaction.address, transaction.end()});
}

bool IndexedSource::read(Block& block, const std::stop_token& stop) {
    if (stop.stop_requested())
        throw Cancelled();
    if (ranges_.empty())
        return false;
    AddressRange& range = ranges_.front();
    if (const auto storage = index_.storage_at(range.first); storage.format != format_) {
        format_ = storage.format;
        block.file = storage.extent->log_name;
        block.position = 0; // It does not start a file: in a relay log it may come within a transaction.
        block.bytes.clear();
        block.bytes.append(format_->event);
        return true;
    }
    stored_.read(range, block);
    block_address_ = range.first;
    block_position_ = block.position;
    range.first += block.bytes.size();
    if (range.first >= range.end)
        ranges_.pop_front();
    return true;
}

void IndexedSource::decode(binlog::Decoder& decoder, binlog::Visitor& visitor, const std::stop_token& stop,
                           const std::function<bool()>& enough) {
    for (Block block; !(enough && enough()) && read(block, stop);)
        decoder.decode(block.run(), visitor);
}

} // namespace relaylens::log
