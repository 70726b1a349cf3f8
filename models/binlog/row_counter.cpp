#include "models/binlog/row_counter.h"

namespace relaylens::binlog {

std::uint64_t RowCounter::add(const RowsEvent& event) {
    const std::uint64_t rows = count_rows(event);
    add(event, rows, event.rows.size());
    tables_[latest_].update_and_delete_events += event.action == RowAction::Insert ? 0 : 1;
    return rows;
}

void RowCounter::clear() {
    indexes_.clear();
    tables_.clear();
    latest_table_.reset();
}

void RowCounter::switch_to(const std::shared_ptr<const Table>& table) {
    latest_table_ = table;
    latest_ = indexes_.try_emplace({table->schema, table->name}, tables_.size()).first->second;
    if (latest_ == tables_.size())
        tables_.push_back({table});
    tables_[latest_].lacks_key |= table->primary_key.empty();
}

std::size_t RowCounter::NameHash::operator()(const Name& name) const {
    const std::hash<std::string_view> hash;
    return 31 * hash(name.first) + hash(name.second);
}

} // namespace relaylens::binlog
