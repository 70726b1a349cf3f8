#include "models/log/browse/remembered_definitions.h"

namespace relaylens::log {

binlog::DefinitionSource::Answer RememberedDefinitions::find(const binlog::Table& table,
                                                             const binlog::Transaction& transaction) {
    constexpr std::chrono::seconds problem_lifetime(10);
    constexpr std::size_t max_entries = 20'000;
    const std::tuple key(table.id, transaction.file, table.schema, table.name);
    std::unique_lock lock(mutex_);
    if (const auto known = entries_.find(key); known != entries_.end()) {
        const auto& [answer, asked_at] = known->second;
        if (answer.definition || std::chrono::steady_clock::now() - asked_at < problem_lifetime)
            return answer;
    }
    lock.unlock();
    Answer answer = source_->find(table, transaction);
    if (answer.transient)
        return answer;
    lock.lock();
    if (entries_.size() == max_entries)
        entries_.clear();
    Entry& entry = entries_[key];
    // Another thread may have got the definition meanwhile, for a later transaction that is easier to check.
    if (!entry.answer.definition)
        entry = {std::move(answer), std::chrono::steady_clock::now()};
    return entry.answer;
}

} // namespace relaylens::log
