#include "models/log/index/transaction_index.h"

#include "models/base/error.h"
#include "models/log/index/hashing.h"

#include <algorithm>
#include <limits>
#include <ranges>

namespace relaylens::log {
namespace {

constexpr EventAddress beyond_all_addresses{std::numeric_limits<std::uint64_t>::max()};

} // namespace

void PackedShape::add(std::uint32_t change) {
    if (const auto place = std::ranges::lower_bound(changes, change);
        place == changes.end() || *place != change)
        changes.insert(place, change);
}

std::uint64_t PackedShape::hash() const {
    std::uint64_t result = mixed(1, std::uint64_t{author} << 16 | traits);
    for (const std::uint32_t each : changes)
        result = mixed(result, each);
    return std::max<std::uint64_t>(result, 1);
}

binlog::TransactionId Shape::id_with(std::uint64_t number) const {
    binlog::TransactionId id = origin;
    if (auto* mysql = std::get_if<gtid::Gtid>(&id))
        mysql->number = static_cast<std::int64_t>(number);
    else if (auto* mariadb = std::get_if<gtid::MariadbGtid>(&id))
        mariadb->sequence = number;
    return id;
}

std::uint64_t take_number(binlog::TransactionId& id) {
    if (auto* mysql = std::get_if<gtid::Gtid>(&id))
        return std::exchange(mysql->number, 0);
    if (auto* mariadb = std::get_if<gtid::MariadbGtid>(&id))
        return std::exchange(mariadb->sequence, 0);
    return 0;
}

TransactionRange TransactionIndex::bounds() const {
    const std::scoped_lock lock(mutex_);
    return bounds_;
}

std::size_t TransactionIndex::page_of(TransactionNumber number) const {
    return (number - (bounds_.first - slot_of(bounds_.first))) / page_size;
}

const TransactionRecord& TransactionIndex::record(TransactionNumber number) const {
    return (*pages_[page_of(number)].records)[slot_of(number)];
}

std::optional<IndexedTransaction> TransactionIndex::find(TransactionNumber number) const {
    const std::scoped_lock lock(mutex_);
    if (!bounds_.contains(number))
        return std::nullopt;
    const TransactionRecord& found = record(number);
    return IndexedTransaction{number, found, unpack(found.shape),
                              std::prev(extents_.upper_bound(found.address))->second};
}

std::optional<IndexedTransaction> TransactionIndex::find_at(EventAddress address) const {
    std::unique_lock lock(mutex_);
    const TransactionNumber number = first_ending_after(address);
    lock.unlock();
    auto found = find(number);
    return found && found->record.address <= address ? found : std::nullopt;
}

std::optional<TransactionNumber> TransactionIndex::seek_first(const auto& page_may_hold,
                                                              const auto& is_wanted) const {
    TransactionNumber start = bounds_.first - slot_of(bounds_.first);
    for (const Page& page : pages_) {
        const TransactionNumber end = std::min(start + page_size, bounds_.end);
        if (page_may_hold(page)) {
            for (TransactionNumber number = std::max(start, bounds_.first); number < end; ++number) {
                if (is_wanted((*page.records)[slot_of(number)]))
                    return number;
            }
        }
        start = end;
    }
    return std::nullopt;
}

std::optional<TransactionNumber> TransactionIndex::seek(const Place& place) const {
    const std::scoped_lock lock(mutex_);
    if (const auto* mysql = std::get_if<gtid::Gtid>(&place))
        return seek_id(*mysql);
    if (const auto* mariadb = std::get_if<gtid::MariadbGtid>(&place))
        return seek_id(*mariadb);
    if (const auto* position = std::get_if<FilePosition>(&place))
        return seek_position(*position);
    const WallTime time = std::get<WallTime>(place);
    return seek_first([&](const Page& page) { return page.latest >= time; },
                      [&](const TransactionRecord& candidate) { return candidate.time >= time; });
}

std::optional<TransactionNumber> TransactionIndex::seek_id(const binlog::TransactionId& wanted) const {
    binlog::TransactionId id = wanted;
    const std::uint64_t gtid_number = take_number(id);
    const auto known = origins_.find(id);
    if (known == origins_.end())
        return std::nullopt;
    const std::uint32_t origin = known->second;
    return seek_first(
        [&](const Page& page) {
            const auto range = std::ranges::find(page.gtid_ranges, origin, &Page::GtidRange::origin);
            return range != page.gtid_ranges.end() && range->lowest <= gtid_number &&
                   gtid_number <= range->highest;
        },
        [&](const TransactionRecord& candidate) {
            return candidate.gtid_number == gtid_number && origin_of(candidate) == origin;
        });
}

TransactionNumber TransactionIndex::first_ending_after(EventAddress address) const {
    const auto offsets = std::views::iota(std::uint64_t{0}, bounds_.size());
    const auto found = std::ranges::partition_point(
        offsets, [&](std::uint64_t offset) { return record(bounds_.first + offset).end() <= address; });
    return found == offsets.end() ? bounds_.end : bounds_.first + *found;
}

std::optional<TransactionNumber> TransactionIndex::seek_position(const FilePosition& place) const {
    // A capture repeats the format description in each of its files, so the nearest extent is not the last.
    const Extent* nearest = nullptr;
    for (const auto& extent : extents_ | std::views::values) {
        if (extent->log_name == place.file &&
            extent->log_position <= std::max(place.position, binlog::file_magic.size()) &&
            (!nearest || extent->log_position > nearest->log_position))
            nearest = extent.get();
    }
    if (!nearest)
        return std::nullopt;
    const EventAddress address =
        nearest->address + (std::max(place.position, nearest->log_position) - nearest->log_position);
    const auto next = extents_.upper_bound(nearest->address);
    if (address < nearest->address || (next != extents_.end() && address >= next->first))
        return std::nullopt;
    const TransactionNumber number = first_ending_after(address);
    return number < bounds_.end ? std::optional(number) : std::nullopt;
}

TransactionIndex::Run TransactionIndex::run_from(TransactionNumber from) const {
    const std::scoped_lock lock(mutex_);
    from = std::max(from, bounds_.first);
    if (from >= bounds_.end)
        return {from};
    return {from,
            {&record(from), std::min(page_size - slot_of(from), bounds_.end - from)},
            pages_[page_of(from)].records};
}

void TransactionIndex::wait_for(TransactionNumber number, const std::stop_token& stop) const {
    std::unique_lock lock(mutex_);
    grown_.wait(lock, stop, [&] { return number < bounds_.end; });
}

std::shared_ptr<const Shape> TransactionIndex::shape(std::uint32_t number) const {
    const std::scoped_lock lock(mutex_);
    return unpack(number);
}

std::shared_ptr<const Shape> TransactionIndex::unpack(std::uint32_t shape) const {
    auto word = shapes_.begin() + shape;
    const Author& author = authors_[*word++];
    Shape result{author.origin, author.server_id, static_cast<std::uint16_t>(*word++)};
    result.changes.resize(*word++);
    for (Shape::Change& change : result.changes) {
        change = {tables_[*word >> 2], static_cast<binlog::RowAction>(*word & 3)};
        ++word;
    }
    std::ranges::sort(result.changes, {},
                      [](const Shape::Change& change) { return std::tie(*change.table, change.action); });
    return std::make_shared<const Shape>(std::move(result));
}

std::uint32_t TransactionIndex::origin_of(const TransactionRecord& record) const {
    return origin_of_author_[shapes_[record.shape]];
}

std::vector<sql::TableName> TransactionIndex::tables() const {
    const std::scoped_lock lock(mutex_);
    std::vector<sql::TableName> names;
    names.reserve(tables_.size());
    for (const auto& table : tables_)
        names.push_back(*table);
    return names;
}

TransactionIndex::Storage TransactionIndex::storage_at(EventAddress address) const {
    const std::scoped_lock lock(mutex_);
    const auto next = extents_.upper_bound(address);
    if (next == extents_.begin())
        throw DroppedFromCapture();
    return {std::prev(next)->second, next == extents_.end() ? beyond_all_addresses : next->first,
            std::prev(formats_.upper_bound(address))->second};
}

bool TransactionIndex::has_dropped(EventAddress address) const {
    const std::scoped_lock lock(mutex_);
    return extents_.empty() || address < extents_.begin()->first;
}

std::uint32_t TransactionIndex::table_number(const sql::TableName& table) {
    const std::scoped_lock lock(mutex_);
    const auto [entry, is_new] = table_numbers_.try_emplace(table, tables_.size());
    if (is_new)
        tables_.push_back(std::make_shared<const sql::TableName>(table));
    return entry->second;
}

std::uint32_t TransactionIndex::author_number(const Author& author) {
    const std::scoped_lock lock(mutex_);
    const auto [entry, is_new] = author_numbers_.try_emplace(author, authors_.size());
    if (is_new) {
        authors_.push_back(author);
        origin_of_author_.push_back(origins_.try_emplace(author.origin, origins_.size()).first->second);
    }
    return entry->second;
}

std::uint32_t TransactionIndex::add_shape(const PackedShape& shape) {
    const std::scoped_lock lock(mutex_);
    if (!std::in_range<std::uint32_t>(shapes_.size()))
        throw Error("The index is full. Open fewer binlogs at a time.");
    const auto number = static_cast<std::uint32_t>(shapes_.size());
    shapes_.insert(shapes_.end(),
                   {shape.author, shape.traits, static_cast<std::uint32_t>(shape.changes.size())});
    shapes_.insert(shapes_.end(), shape.changes.begin(), shape.changes.end());
    return number;
}

void TransactionIndex::add_extent(Extent extent) {
    auto shared = std::make_shared<const Extent>(std::move(extent));
    const std::scoped_lock lock(mutex_);
    extents_[shared->address] = shared;
}

void TransactionIndex::add_format(EventAddress from, std::shared_ptr<const LogFormat> format) {
    const std::scoped_lock lock(mutex_);
    formats_[from] = std::move(format);
}

void TransactionIndex::append(std::span<const TransactionRecord> records) {
    const std::scoped_lock lock(mutex_);
    for (const TransactionRecord& added : records) {
        if (slot_of(bounds_.end) == 0)
            pages_.emplace_back();
        Page& page = pages_.back();
        (*page.records)[slot_of(bounds_.end)] = added;
        ++bounds_.end;
        page.latest = std::max(page.latest, added.time);

        const std::uint32_t origin = origin_of(added);
        const auto range = std::ranges::find(page.gtid_ranges, origin, &Page::GtidRange::origin);
        if (range == page.gtid_ranges.end()) {
            page.gtid_ranges.push_back({origin, added.gtid_number, added.gtid_number});
        } else {
            range->lowest = std::min(range->lowest, added.gtid_number);
            range->highest = std::max(range->highest, added.gtid_number);
        }
    }
    grown_.notify_all();
}

std::vector<Gap> TransactionIndex::gaps() const {
    const std::scoped_lock lock(mutex_);
    return gaps_;
}

void TransactionIndex::set_gaps(std::vector<Gap> gaps) {
    const std::scoped_lock lock(mutex_);
    gaps_ = std::move(gaps);
}

void TransactionIndex::drop_file(const std::filesystem::path& file) {
    const std::scoped_lock lock(mutex_);
    while (!extents_.empty() && extents_.begin()->second->path == file)
        extents_.erase(extents_.begin());
    const EventAddress kept = extents_.empty() ? beyond_all_addresses : extents_.begin()->first;
    const TransactionNumber first = first_ending_after(kept);
    pages_.erase(pages_.begin(), pages_.begin() + static_cast<std::ptrdiff_t>(page_of(first)));
    bounds_.first = first;
    if (const auto after = formats_.upper_bound(kept); after != formats_.begin())
        formats_.erase(formats_.begin(), std::prev(after));
}

} // namespace relaylens::log
