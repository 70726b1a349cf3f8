#include "models/capture/activity.h"

#include "models/capture/row_history.h"
#include "models/capture/statement_tables.h"

#include <algorithm>
#include <ranges>
#include <unordered_map>

namespace relaylens::capture {
namespace {

template <typename Item>
void keep_foremost(std::vector<Item>& items, const auto& measure) {
    const auto kept = std::min<std::ptrdiff_t>(std::ssize(items), Activity::most_listed);
    std::ranges::partial_sort(items, items.begin() + kept, std::greater(), measure);
    items.erase(items.begin() + kept, items.end());
}

/// Finds the most changed rows in bounded memory, by the method of Misra and Gries.
class HotRows {
public:
    /// `table` must stay.
    void count(const TableName& table, const binlog::Table& described, std::span<const binlog::Value> image) {
        std::size_t hash = std::hash<const TableName*>()(&table);
        for (const std::size_t column : described.primary_key)
            hash = std::hash<std::string_view>()(image[column].data) + hash * 0x9e3779b97f4a7c15;
        Entry& entry = entries_[hash];
        ++entry.credit;
        // Most rows change once, and are not worth putting into words.
        if (++entry.changes == 2)
            entry.row =
                std::make_unique<Activity::HotRow>(table, key_terms(described, described.primary_key, image));
        if (entries_.size() > most_entries)
            forget_the_coldest();
    }

    void report(Activity& activity) const {
        std::vector<const Entry*> named;
        for (const Entry& entry : entries_ | std::views::values) {
            if (entry.row && !entry.row->key_terms.empty())
                named.push_back(&entry);
        }
        keep_foremost(named,
                      [](const Entry* entry) { return std::tie(entry->changes, entry->row->key_terms); });
        for (const Entry* entry : named)
            activity.hot_rows.emplace_back(*entry->row).changes = entry->changes;
        activity.uncounted_changes = rounds_;
    }

private:
    static constexpr std::size_t most_entries = 200'000;

    struct Entry {
        std::uint64_t changes = 0, credit = 0;
        std::unique_ptr<Activity::HotRow> row;
    };

    void forget_the_coldest() {
        ++rounds_;
        for (auto entry = entries_.begin(); entry != entries_.end();)
            entry = --entry->second.credit == 0 ? entries_.erase(entry) : std::next(entry);
    }

    /// By a 64-bit hash of table and key.
    std::unordered_map<std::size_t, Entry> entries_;
    std::uint64_t rounds_ = 0;
};

} // namespace

class ActivityCounter::Tally : private binlog::Visitor {
public:
    Tally(std::shared_ptr<const TransactionIndex> index, ListQuery query,
          std::shared_ptr<binlog::DefinitionSource> definitions)
        : index_(std::move(index)), query_(std::move(query)), definitions_(std::move(definitions)) {}

    bool read_run(const std::stop_token& stop) {
        const TransactionIndex::Run run = index_->run_from(totals_.read_to);
        IndexedSource events(*index_);
        for (const std::uint32_t i : query_.wanted_in(run, stop)) {
            count(run.first + i, run.records[i]);
            events.add(run.records[i]);
        }
        events_ = &events;
        binlog::Decoder decoder(definitions_.get());
        events.decode(decoder, *this, stop);
        totals_.read_to = run.end();
        return !run.records.empty();
    }

    Activity report() const {
        Activity activity = totals_;
        for (const auto& [name, counted] : tables_) {
            activity.tables.emplace_back(counted.table).name = name;
            activity.tables_without_key += counted.lacks_key ? 1 : 0;
        }
        keep_foremost(activity.tables, &Activity::Table::changes);
        hot_rows_.report(activity);
        return activity;
    }

private:
    struct Counted {
        Activity::Table table;
        bool lacks_key = false;
    };

    void count(Serial serial, const TransactionRecord& record) {
        const std::uint16_t traits = index_->shape(record.shape)->traits;
        totals_.timeline.add(record);
        ++totals_.transactions;
        totals_.bytes += record.size;
        totals_.rows += record.rows();
        totals_.with_rows += record.rows() > 0 ? 1 : 0;
        totals_.bytes_with_rows += record.rows() > 0 ? record.size : 0;
        totals_.with_statements += traits & trait::statement ? 1 : 0;
        totals_.with_ddl += traits & trait::ddl ? 1 : 0;
        rank(totals_.largest, serial, record,
             [](const TransactionRecord& each) -> std::uint64_t { return each.size; });
        if (record.took_long())
            rank(totals_.longest, serial, record,
                 [](const TransactionRecord& each) -> std::uint64_t { return each.seconds; });
    }

    void rank(std::vector<IndexedTransaction>& ranking, Serial serial, const TransactionRecord& record,
              auto measure) {
        if (ranking.size() == Activity::most_listed && measure(record) <= measure(ranking.back().record))
            return;
        if (std::optional<IndexedTransaction> transaction = index_->find(serial)) {
            const auto place = std::ranges::find_if(
                ranking, [&](const auto& other) { return measure(other.record) < measure(record); });
            ranking.insert(place, std::move(*transaction));
            ranking.resize(std::min(ranking.size(), Activity::most_listed));
        }
    }

    void on_rows(const binlog::Transaction&, const binlog::RowsEvent& event) override {
        const binlog::Table& described = *event.table;
        auto& [name, counted] = *tables_.try_emplace({described.schema, described.name}).first;
        counted.table.row_bytes += event.rows.size();
        counted.lacks_key = counted.lacks_key || described.primary_key.empty();
        std::uint64_t& rows = event.action == binlog::RowAction::Insert   ? counted.table.inserted
                              : event.action == binlog::RowAction::Update ? counted.table.updated
                                                                          : counted.table.deleted;
        reader_.start(event);
        while (const binlog::Row* row = reader_.next()) {
            ++rows;
            if (!described.primary_key.empty())
                hot_rows_.count(name, described, row->before.empty() ? row->after : row->before);
        }
    }

    void on_statement(const binlog::Transaction&, const binlog::Statement& statement) override {
        const binlog::Query& query = statement.query;
        if (query.kind == binlog::QueryKind::Statement) {
            for (const TableName& table : tables_changed_by(binlog::sql_text(query), query.schema))
                ++tables_[table].table.statements;
        } else if (query.kind == binlog::QueryKind::Ddl) {
            if (auto transaction = index_->find_at(events_->address_of(statement.event)))
                totals_.latest_ddl.push_front({std::move(*transaction), one_line(binlog::sql_text(query))});
            totals_.latest_ddl.resize(std::min(totals_.latest_ddl.size(), Activity::most_listed));
        }
    }

    std::shared_ptr<const TransactionIndex> index_;
    ListQuery query_;
    std::shared_ptr<binlog::DefinitionSource> definitions_;
    const IndexedSource* events_ = nullptr;
    binlog::RowReader reader_;

    Activity totals_;
    std::map<TableName, Counted> tables_;
    HotRows hot_rows_;
};

ActivityCounter::ActivityCounter(std::shared_ptr<const TransactionIndex> index, ListQuery query,
                                 std::shared_ptr<binlog::DefinitionSource> definitions)
    : tally_(std::make_unique<Tally>(std::move(index), std::move(query), std::move(definitions))) {}

ActivityCounter::~ActivityCounter() = default;

Activity ActivityCounter::advance(Duration time, const std::stop_token& stop) {
    const auto deadline = std::chrono::steady_clock::now() + time;
    for (bool more = true; more;)
        more = tally_->read_run(stop) && std::chrono::steady_clock::now() < deadline;
    return tally_->report();
}

} // namespace relaylens::capture
