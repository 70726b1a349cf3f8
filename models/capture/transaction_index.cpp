#include "models/capture/transaction_index.h"

#include "models/base/error.h"

#include <algorithm>
#include <limits>
#include <ranges>

namespace relaylens::capture {
namespace {

constexpr Address beyond_all_addresses = std::numeric_limits<Address>::max();

} // namespace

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

TransactionIndex::Bounds TransactionIndex::bounds() const {
    const std::scoped_lock lock(mutex_);
    return bounds_;
}

const TransactionRecord& TransactionIndex::record(Serial serial) const {
    return (*pages_[serial / page_size - bounds_.first / page_size].records)[serial % page_size];
}

std::optional<IndexedTransaction> TransactionIndex::find(Serial serial) const {
    const std::scoped_lock lock(mutex_);
    if (serial < bounds_.first || serial >= bounds_.end)
        return std::nullopt;
    const TransactionRecord& found = record(serial);
    return IndexedTransaction{serial, found, shapes_[found.shape],
                              std::prev(extents_.upper_bound(found.address))->second};
}

std::optional<IndexedTransaction> TransactionIndex::find_at(Address address) const {
    std::unique_lock lock(mutex_);
    const Serial serial = first_ending_after(address);
    lock.unlock();
    auto found = find(serial);
    return found && found->record.address <= address ? found : std::nullopt;
}

std::optional<Serial> TransactionIndex::seek_first(const auto& page_may_hold, const auto& is_wanted) const {
    Serial start = bounds_.first / page_size * page_size;
    for (const Page& page : pages_) {
        const Serial end = std::min(start + page_size, bounds_.end);
        if (page_may_hold(page)) {
            for (Serial serial = std::max(start, bounds_.first); serial < end; ++serial) {
                if (is_wanted((*page.records)[serial % page_size]))
                    return serial;
            }
        }
        start = end;
    }
    return std::nullopt;
}

std::optional<Serial> TransactionIndex::seek(const Place& place) const {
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

std::optional<Serial> TransactionIndex::seek_id(const binlog::TransactionId& wanted) const {
    binlog::TransactionId id = wanted;
    const std::uint64_t number = take_number(id);
    const auto known = origins_.find(id);
    if (known == origins_.end())
        return std::nullopt;
    const std::uint32_t origin = known->second;
    return seek_first(
        [&](const Page& page) {
            const auto numbers = std::ranges::find(page.numbers, origin, &Page::Numbers::origin);
            return numbers != page.numbers.end() && numbers->lowest <= number && number <= numbers->highest;
        },
        [&](const TransactionRecord& candidate) {
            return candidate.gtid_number == number && origin_of_shape_[candidate.shape] == origin;
        });
}

Serial TransactionIndex::first_ending_after(Address address) const {
    const auto serials = std::views::iota(bounds_.first, bounds_.end);
    const auto found =
        std::ranges::partition_point(serials, [&](Serial serial) { return record(serial).end() <= address; });
    return found == serials.end() ? bounds_.end : *found;
}

std::optional<Serial> TransactionIndex::seek_position(const FilePosition& place) const {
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
    const Address address =
        nearest->address + (std::max(place.position, nearest->log_position) - nearest->log_position);
    const auto next = extents_.upper_bound(nearest->address);
    if (address < nearest->address || (next != extents_.end() && address >= next->first))
        return std::nullopt;
    const Serial serial = first_ending_after(address);
    return serial < bounds_.end ? std::optional(serial) : std::nullopt;
}

TransactionIndex::Run TransactionIndex::run_from(Serial from) const {
    const std::scoped_lock lock(mutex_);
    from = std::max(from, bounds_.first);
    if (from >= bounds_.end)
        return {from};
    return {from,
            {&record(from), std::min(page_size - from % page_size, bounds_.end - from)},
            pages_[from / page_size - bounds_.first / page_size].records};
}

void TransactionIndex::wait_for(Serial serial, const std::stop_token& stop) const {
    std::unique_lock lock(mutex_);
    grown_.wait(lock, stop, [&] { return serial < bounds_.end; });
}

std::shared_ptr<const Shape> TransactionIndex::shape(std::uint32_t number) const {
    const std::scoped_lock lock(mutex_);
    return shapes_[number];
}

std::vector<TableName> TransactionIndex::tables() const {
    const std::scoped_lock lock(mutex_);
    std::vector<TableName> names;
    names.reserve(tables_.size());
    for (const auto& table : tables_)
        names.push_back(*table);
    return names;
}

TransactionIndex::Storage TransactionIndex::storage_at(Address address) const {
    const std::scoped_lock lock(mutex_);
    const auto next = extents_.upper_bound(address);
    if (next == extents_.begin())
        throw DroppedFromCapture();
    return {std::prev(next)->second, next == extents_.end() ? beyond_all_addresses : next->first,
            std::prev(formats_.upper_bound(address))->second};
}

bool TransactionIndex::has_dropped(Address address) const {
    const std::scoped_lock lock(mutex_);
    return extents_.empty() || address < extents_.begin()->first;
}

std::shared_ptr<const TableName> TransactionIndex::add_table(TableName table) {
    const std::scoped_lock lock(mutex_);
    return tables_.emplace_back(std::make_shared<const TableName>(std::move(table)));
}

std::uint32_t TransactionIndex::add_shape(Shape shape) {
    const std::scoped_lock lock(mutex_);
    origin_of_shape_.push_back(
        origins_.try_emplace(shape.origin, static_cast<std::uint32_t>(origins_.size())).first->second);
    shapes_.push_back(std::make_shared<const Shape>(std::move(shape)));
    return static_cast<std::uint32_t>(shapes_.size() - 1);
}

void TransactionIndex::add_extent(Extent extent) {
    auto shared = std::make_shared<const Extent>(std::move(extent));
    const std::scoped_lock lock(mutex_);
    extents_[shared->address] = shared;
}

void TransactionIndex::add_format(Address from, std::shared_ptr<const LogFormat> format) {
    const std::scoped_lock lock(mutex_);
    formats_[from] = std::move(format);
}

void TransactionIndex::append(std::span<const TransactionRecord> records) {
    const std::scoped_lock lock(mutex_);
    for (const TransactionRecord& added : records) {
        if (bounds_.end % page_size == 0)
            pages_.emplace_back();
        Page& page = pages_.back();
        (*page.records)[bounds_.end++ % page_size] = added;
        page.latest = std::max(page.latest, added.time);

        const std::uint32_t origin = origin_of_shape_[added.shape];
        const auto numbers = std::ranges::find(page.numbers, origin, &Page::Numbers::origin);
        if (numbers == page.numbers.end()) {
            page.numbers.push_back({origin, added.gtid_number, added.gtid_number});
        } else {
            numbers->lowest = std::min(numbers->lowest, added.gtid_number);
            numbers->highest = std::max(numbers->highest, added.gtid_number);
        }
    }
    grown_.notify_all();
}

void TransactionIndex::drop_file(const std::filesystem::path& file) {
    const std::scoped_lock lock(mutex_);
    while (!extents_.empty() && extents_.begin()->second->path == file)
        extents_.erase(extents_.begin());
    const Address kept = extents_.empty() ? beyond_all_addresses : extents_.begin()->first;
    const Serial first = first_ending_after(kept);
    pages_.erase(pages_.begin(),
                 pages_.begin() + static_cast<std::ptrdiff_t>(first / page_size - bounds_.first / page_size));
    bounds_.first = first;
    if (const auto after = formats_.upper_bound(kept); after != formats_.begin())
        formats_.erase(formats_.begin(), std::prev(after));
}

} // namespace relaylens::capture
