#include "models/binlog/table_cache.h"

namespace relaylens::binlog {

const std::shared_ptr<const Table>& TableCache::find(const Event& table_map, const Format& format,
                                                     const Transaction& transaction) {
    const auto found = entries_.find(table_id_of(table_map, format));
    if (found != entries_.end() && found->second.body == table_map.body) [[likely]]
        return found->second.table;
    return read(table_map, format, transaction).table;
}

void TableCache::clear() {
    entries_.clear();
    bytes_ = 0;
}

const TableCache::Entry& TableCache::read(const Event& table_map, const Format& format,
                                          const Transaction& transaction) {
    constexpr std::size_t max_bytes = 4 << 20;
    auto table = std::make_shared<Table>(parse_table_map(table_map, format));
    bool transient = false;
    if (definitions_) {
        auto answer = definitions_->find(*table, transaction);
        transient = answer.transient;
        if (answer.definition)
            apply_definition(*table, std::move(answer.definition));
        else
            table->definition_problem = std::move(answer.problem);
    }
    if (bytes_ > max_bytes)
        clear();
    bytes_ += sizeof(Table) + table->columns.size() * sizeof(Column) + 2 * table_map.body.size();
    Entry& entry = entries_[table->id];
    // No map is empty, so the next one is read again.
    entry = {std::string(transient ? "" : table_map.body), std::move(table)};
    return entry;
}

} // namespace relaylens::binlog
