#include "models/log/browse/row_history.h"

#include "models/base/text.h"
#include "models/binlog/value_text.h"
#include "models/log/filter/filter.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <set>
#include <unordered_map>

namespace relaylens::log {
namespace {

constexpr std::size_t max_keys = 50;
constexpr std::size_t max_key_changes = 1'000'000;

/// Empty if a part of the key cannot be put into a filter.
std::string key_term(const binlog::Table& table, const std::vector<std::size_t>& columns,
                     const auto& value_of) {
    std::vector<std::string> terms;
    for (const std::size_t column : columns) {
        terms.push_back(value_term(table, column, value_of(column)));
        if (terms.back().empty())
            return {};
    }
    return fmt::to_string(fmt::join(terms, " "));
}

std::string key_of(const RowDetail& row, const std::vector<std::size_t>& columns) {
    std::string key = key_term(*row.table, columns, [&](std::size_t i) {
        return row.action == binlog::RowAction::Insert ? row.columns[i].after : row.columns[i].before;
    });
    if (key.empty())
        throw Error("The log does not have this row's key, so its history cannot be found.");
    return key;
}

/// A change by which a row takes a key, gives one up, or both. An insert has no `before`, a delete no
/// `after`.
struct KeyChange {
    ChangePlace place;
    std::string before, after;
};

/// Collects the updates that change a key of one table, or else the inserts and deletes of some keys.
class KeyChangeFinder : public binlog::Visitor {
public:
    KeyChangeFinder(const TransactionSource& source, const binlog::Table& table,
                    const std::vector<std::size_t>& columns)
        : source_(source), table_(table), columns_(columns), end_(source.index->bounds().end) {}

    /// In log order.
    std::vector<KeyChange> changes;

    void find_updates(const std::stop_token& stop) { search(stop); }
    void add_inserts_and_deletes(std::set<std::string> keys, const std::stop_token& stop) {
        keys_ = std::move(keys);
        search(stop);
        std::ranges::sort(changes, {}, &KeyChange::place);
    }

private:
    bool wants(binlog::RowAction action, std::string_view schema, std::string_view name) const {
        return (action == binlog::RowAction::Update) == keys_.empty() && name == table_.name &&
               schema == table_.schema;
    }

    void search(const std::stop_token& stop) {
        const TransactionIndex& index = *source_.index;
        const auto is_wanted = [&](const Shape::Change& change) {
            return wants(change.action, change.table->schema, change.table->name);
        };
        binlog::Decoder decoder(source_.definitions.get());
        for (auto run = index.run_from({}); run.first < end_ && !run.records.empty();
             run = index.run_from(run.end())) {
            IndexedSource events(index);
            std::unordered_map<std::uint32_t, bool> wanted_shapes;
            for (const TransactionRecord& record : run.records) {
                const auto [wanted, is_new] = wanted_shapes.try_emplace(record.shape);
                if (is_new)
                    wanted->second = std::ranges::any_of(index.shape(record.shape)->changes, is_wanted);
                if (wanted->second)
                    events.add(record);
            }
            events_ = &events;
            events.decode(decoder, *this, stop);
        }
    }

    void on_event(const binlog::Event& event) override {
        place_ = {events_->address_of(event), event.inside_payload ? place_.inner + 1 : 0};
    }

    void on_rows(const binlog::Transaction&, const binlog::RowsEvent& event) override {
        if (!wants(event.action, event.table->schema, event.table->name) ||
            event.table->columns.size() <= std::ranges::max(columns_))
            return;
        reader_.start(event);
        for (ChangePlace place{place_}; const binlog::Row* row = reader_.next(); ++place.row) {
            if (keys_.empty())
                take_update(place, *row);
            else
                take_insert_or_delete(place, *row);
        }
        if (changes.size() > max_key_changes)
            throw Error(fmt::format("The keys of {} change more than {} times, which is too many to follow.",
                                    table_.full_name(), format_count(max_key_changes)));
    }

    void take_update(const ChangePlace& place, const binlog::Row& row) {
        if (std::ranges::all_of(columns_, [&](std::size_t i) {
                return row.after[i].absent() || row.after[i].same_as(row.before[i]);
            }))
            return;
        KeyChange change{place, key_terms(table_, columns_, row.before),
                         key_term(table_, columns_, [&](std::size_t i) {
                             return shown_value(row.after[i].absent() ? row.before[i] : row.after[i],
                                                max_filter_value + 1);
                         })};
        if (!change.before.empty() && !change.after.empty())
            changes.push_back(std::move(change));
    }

    void take_insert_or_delete(const ChangePlace& place, const binlog::Row& row) {
        const bool insert = row.before.empty();
        const std::string key = key_terms(table_, columns_, insert ? row.after : row.before);
        if (keys_.contains(key))
            changes.push_back(insert ? KeyChange{place, {}, key} : KeyChange{place, key, {}});
    }

    const TransactionSource& source_;
    const binlog::Table& table_;
    const std::vector<std::size_t>& columns_;
    TransactionNumber end_;
    std::set<std::string> keys_;
    const IndexedSource* events_ = nullptr;
    EventPlace place_;
    binlog::RowReader reader_;
};

/// A row's hold on one key, from the change that gave it to the one that took it away.
struct KeyPeriod {
    std::string key;
    std::optional<ChangePlace> from, to;
};

/// Follows the row that has `key` at `start` to where it was inserted and to where it was deleted.
std::deque<KeyPeriod> periods_of(const std::string& key, const ChangePlace& start, bool starts_by_insert,
                                 std::span<const KeyChange> changes) {
    std::deque<KeyPeriod> periods{{key}};
    const auto later = std::ranges::partition_point(changes, [&](const KeyChange& change) {
        return starts_by_insert ? change.place <= start : change.place < start;
    });
    for (const KeyChange& change : std::span(changes.begin(), later) | std::views::reverse) {
        if (change.after != periods.front().key)
            continue;
        periods.front().from = change.place;
        if (change.before.empty())
            break;
        periods.push_front({.key = change.before, .to = change.place});
    }
    for (const KeyChange& change : std::span(later, changes.end())) {
        if (change.before != periods.back().key)
            continue;
        periods.back().to = change.place;
        if (change.after.empty())
            break;
        periods.push_back({.key = change.after, .from = change.place});
    }
    if (periods.size() > max_keys)
        throw Error(
            fmt::format("This row has had more than {} keys, which is too many to follow.", max_keys));
    return periods;
}

/// It names only the limits beyond which another row has the key.
std::string period_terms(const KeyPeriod& period, std::span<const KeyChange> changes,
                         const TransactionIndex& index) {
    const auto limit = [&](std::string_view relation, const ChangePlace& place) {
        const std::optional<IndexedTransaction> transaction = index.find_at(place.event.address);
        if (!transaction)
            throw DroppedFromCapture();
        return fmt::format(" position {} {}", relation, filter_text(place_text(transaction->place())));
    };
    std::string terms = period.key;
    if (period.from && std::ranges::any_of(changes, [&](const KeyChange& change) {
            return change.place < *period.from && change.before == period.key;
        }))
        terms += limit(">=", *period.from);
    if (period.to && std::ranges::any_of(changes, [&](const KeyChange& change) {
            return change.place > *period.to && change.after == period.key;
        }))
        terms += limit("<=", *period.to);
    return terms;
}

} // namespace

std::string table_term(const sql::TableName& table) {
    return table.name.empty()
               ? "schema:" + filter_name(table.schema)
               : fmt::format("table:{}.{}", filter_name(table.schema), filter_name(table.name));
}

std::string value_term(const binlog::Table& table, std::size_t column, const ShownValue& value) {
    using enum binlog::Value::State;
    if ((value.state != Present && value.state != Null) || value.text.size() > max_filter_value)
        return {};
    const binlog::Column& described = table.columns[column];
    // An integer of unknown sign is shown as "-1 (or 255)".
    const std::string text = described.kind == binlog::ValueKind::Integer
                                 ? value.text.substr(0, value.text.find(' '))
                                 : value.text;
    return fmt::format("row.{} = {}",
                       table.names == binlog::NameOrigin::None ? described.name : filter_name(described.name),
                       value.state == Null ? "NULL" : filter_text(text));
}

std::string key_terms(const binlog::Table& table, const std::vector<std::size_t>& columns,
                      std::span<const binlog::Value> image) {
    return key_term(table, columns,
                    [&](std::size_t i) { return shown_value(image[i], max_filter_value + 1); });
}

std::string key_filter(const RowDetail& row, const std::vector<std::size_t>& key_columns) {
    return table_term({row.table->schema, row.table->name}) + ' ' + key_of(row, key_columns);
}

std::string row_history_filter(const TransactionSource& source, const ChangePlace& place,
                               const RowDetail& row, const std::vector<std::size_t>& key_columns,
                               const std::stop_token& stop) {
    const binlog::Table& table = *row.table;
    const std::string key = key_of(row, key_columns);
    KeyChangeFinder finder(source, table, key_columns);
    finder.find_updates(stop);
    // A key that no update gives or takes stands for one thing, however often that is deleted and inserted.
    if (std::ranges::none_of(finder.changes, [&](const KeyChange& change) {
            return change.before == key || change.after == key;
        }))
        return key_filter(row, key_columns);

    // Until inserts and deletes are known, the periods may run on into other rows.
    const bool inserted = row.action == binlog::RowAction::Insert;
    std::set<std::string> keys;
    for (KeyPeriod& period : periods_of(key, place, inserted, finder.changes))
        keys.insert(std::move(period.key));
    finder.add_inserts_and_deletes(std::move(keys), stop);

    std::vector<std::string> choices;
    for (const KeyPeriod& period : periods_of(key, place, inserted, finder.changes))
        choices.push_back(period_terms(period, finder.changes, *source.index));
    return fmt::format("{} ({})", table_term({table.schema, table.name}), fmt::join(choices, " or "));
}

} // namespace relaylens::log
