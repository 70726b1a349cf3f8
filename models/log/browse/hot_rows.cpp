#include "models/log/browse/hot_rows.h"

#include "models/log/browse/row_history.h"
#include "models/log/index/hashing.h"

#include <algorithm>
#include <limits>

namespace relaylens::log {
namespace {

constexpr std::size_t slot_count = 1 << 18;
static_assert(slot_count > 2 * HotRows::max_rows);

std::string stored_key_terms(const binlog::Table& table, std::string_view key) {
    std::vector<binlog::Value> image(table.columns.size());
    binlog::Cursor cursor(key);
    for (const std::size_t column : table.primary_key)
        image[column] = {&table.columns[column], binlog::Value::State::Present, cursor.take(cursor.u16())};
    return key_terms(table, table.primary_key, image);
}

} // namespace

void ChangedKeys::add(const std::shared_ptr<const binlog::Table>& table, const binlog::Row& row) {
    const std::hash<std::string_view> hash_of;
    if (tables_.empty() || tables_.back() != table) {
        tables_.push_back(table);
        table_hash_ = mixed(hash_of(table->schema), hash_of(table->name));
    }
    const std::span<const binlog::Value> image = row.before.empty() ? row.after : row.before;
    const std::size_t start = bytes_.size();
    std::uint64_t hash = table_hash_;
    for (const std::size_t column : table->primary_key) {
        const binlog::Bytes data = image[column].data;
        if (image[column].state != binlog::Value::State::Present || data.size() > max_filter_value)
            return bytes_.resize(start);
        const std::array size{static_cast<char>(data.size()), static_cast<char>(data.size() >> 8)};
        bytes_.append({size.data(), size.size()});
        bytes_.append(data);
        hash = mixed(hash, hash_of(data));
    }
    keys_.push_back({std::max<std::uint64_t>(hash, 1), static_cast<std::uint32_t>(tables_.size() - 1),
                     static_cast<std::uint32_t>(bytes_.size())});
}

void ChangedKeys::clear() {
    keys_.clear();
    tables_.clear();
    bytes_.clear();
}

HotRows::Slot& HotRows::slot_for(std::uint64_t hash) {
    std::size_t place = hash % slot_count;
    while (slots_[place].hash != 0 && slots_[place].hash != hash)
        place = (place + 1) % slot_count;
    return slots_[place];
}

void HotRows::count(const ChangedKeys& changed) {
    constexpr std::size_t look_ahead = 16;
    const auto& keys = changed.keys_;
    if (!keys.empty())
        slots_.resize(slot_count);
    for (std::size_t i = 0; i < keys.size(); ++i) {
        if (i + look_ahead < keys.size())
            __builtin_prefetch(&slots_[keys[i + look_ahead].hash % slot_count]);
        Slot& slot = slot_for(keys[i].hash);
        if (slot.hash == 0) {
            slot = {keys[i].hash, 1};
            if (++used_ > max_rows)
                forget_the_coldest();
            continue;
        }
        slot.credit += slot.credit < std::numeric_limits<std::uint32_t>::max() ? 1 : 0;
        if (slot.repeat == 0) {
            const std::size_t start = i == 0 ? 0 : keys[i - 1].end;
            repeats_.push_back({changed.tables_[keys[i].table],
                                std::string(changed.bytes_.view().substr(start, keys[i].end - start)), 1});
            slot.repeat = static_cast<std::uint32_t>(repeats_.size());
            key_bytes_ += repeats_.back().key.size();
        }
        ++repeats_[slot.repeat - 1].changes;
        while (key_bytes_ > max_key_bytes)
            forget_the_coldest();
    }
}

void HotRows::forget_the_coldest() {
    ++rounds_;
    std::vector<Slot> kept;
    for (Slot& slot : slots_) {
        if (slot.credit > 1)
            kept.push_back(slot);
        slot = {};
    }
    std::vector<Repeat> repeats = std::exchange(repeats_, {});
    key_bytes_ = 0;
    for (const Slot& slot : kept) {
        key_bytes_ += repeats_.emplace_back(std::move(repeats[slot.repeat - 1])).key.size();
        slot_for(slot.hash) = {slot.hash, slot.credit - 1, static_cast<std::uint32_t>(repeats_.size())};
    }
    used_ = kept.size();
}

std::vector<HotRow> HotRows::hottest(std::size_t count) const {
    std::vector<const Repeat*> ranked;
    ranked.reserve(repeats_.size());
    for (const Repeat& repeat : repeats_)
        ranked.push_back(&repeat);
    const std::span foremost = std::span(ranked).first(std::min(count, ranked.size()));
    std::ranges::partial_sort(ranked, ranked.begin() + std::ssize(foremost),
                              [](const auto* left, const auto* right) {
                                  return std::tie(right->changes, left) < std::tie(left->changes, right);
                              });
    std::vector<HotRow> rows;
    for (const Repeat* repeat : foremost) {
        const binlog::Table& table = *repeat->table;
        if (std::string terms = stored_key_terms(table, repeat->key); !terms.empty())
            rows.push_back({{table.schema, table.name}, std::move(terms), repeat->changes});
    }
    return rows;
}

} // namespace relaylens::log
