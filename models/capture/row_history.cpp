#include "models/capture/row_history.h"

#include "models/base/text.h"
#include "models/binlog/value_text.h"
#include "models/capture/filter.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>

namespace relaylens::capture {
namespace {

constexpr std::size_t longest_value = 4000;
constexpr std::size_t most_keys = 50;
constexpr std::size_t most_earlier_key_changes = 1'000'000;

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

/// Follows one row through the updates that change its key.
class KeyTracer : public binlog::Visitor {
public:
    KeyTracer(const binlog::Table& table, const std::vector<std::size_t>& columns, ChangePlace start,
              const std::string& key)
        : table_(table), columns_(columns), start_(start), keys_{key} {}

    const IndexedSource* source = nullptr;

    void on_event(const binlog::Event& event) override {
        place_ = {source->address_of(event), event.inside_payload ? place_.inner + 1 : 0};
    }

    void on_rows(const binlog::Transaction&, const binlog::RowsEvent& event) override {
        if (event.action != binlog::RowAction::Update || event.table->name != table_.name ||
            event.table->schema != table_.schema || event.table->columns.size() <= std::ranges::max(columns_))
            return;
        reader_.start(event);
        for (ChangePlace place{place_}; const binlog::Row* row = reader_.next(); ++place.row) {
            if (std::ranges::any_of(columns_, [&](std::size_t i) {
                    return !row->after[i].absent() && !row->after[i].same_as(row->before[i]);
                }))
                take_key_change(place, key_terms(table_, columns_, row->before), key_after(*row));
        }
    }

    /// Oldest first.
    std::deque<std::string> keys() {
        for (const auto& [before, after] : earlier_ | std::views::reverse) {
            if (after == keys_.front())
                keys_.push_front(before);
        }
        return std::move(keys_);
    }

private:
    std::string key_after(const binlog::Row& row) const {
        return key_term(table_, columns_, [&](std::size_t i) {
            return shown_value(row.after[i].absent() ? row.before[i] : row.after[i], longest_value + 1);
        });
    }

    void take_key_change(const ChangePlace& place, std::string before, std::string after) {
        if (before.empty() || after.empty())
            return;
        if (place < start_)
            earlier_.emplace_back(std::move(before), std::move(after));
        else if (before == keys_.back())
            keys_.push_back(std::move(after));
        if (earlier_.size() > most_earlier_key_changes)
            throw Error(fmt::format("More than {} updates change keys of {}, which is too many to follow.",
                                    format_count(most_earlier_key_changes), table_.full_name()));
    }

    const binlog::Table& table_;
    const std::vector<std::size_t>& columns_;
    ChangePlace start_;
    EventPlace place_;
    binlog::RowReader reader_;
    std::vector<std::pair<std::string, std::string>> earlier_;
    std::deque<std::string> keys_;
};

void trace_updates(const TransactionSource& source, const TableName& table, KeyTracer& tracer,
                   const std::stop_token& stop) {
    const TransactionIndex& index = *source.index;
    const auto updates_table = [&](const Shape::Change& change) {
        return change.action == binlog::RowAction::Update && *change.table == table;
    };
    std::unordered_map<std::uint32_t, bool> relevant_shapes;
    binlog::Decoder decoder(source.definitions.get());
    const Serial end = index.bounds().end;
    for (auto run = index.run_from(0); run.first < end && !run.records.empty();
         run = index.run_from(run.end())) {
        IndexedSource events(index);
        for (const TransactionRecord& record : run.records) {
            const auto [relevant, is_new] = relevant_shapes.try_emplace(record.shape);
            if (is_new)
                relevant->second = std::ranges::any_of(index.shape(record.shape)->changes, updates_table);
            if (relevant->second)
                events.add(record);
        }
        tracer.source = &events;
        events.decode(decoder, tracer, stop);
    }
}

} // namespace

std::string table_term(const TableName& table) {
    return table.name.empty()
               ? "schema:" + filter_name(table.schema)
               : fmt::format("table:{}.{}", filter_name(table.schema), filter_name(table.name));
}

std::string value_term(const binlog::Table& table, std::size_t column, const ShownValue& value) {
    using enum binlog::Value::State;
    if ((value.state != Present && value.state != Null) || value.text.size() > longest_value)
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
    return key_term(table, columns, [&](std::size_t i) { return shown_value(image[i], longest_value + 1); });
}

std::string key_filter(const RowDetail& row, const std::vector<std::size_t>& key_columns) {
    return table_term({row.table->schema, row.table->name}) + ' ' + key_of(row, key_columns);
}

std::string row_history_filter(const TransactionSource& source, const ChangePlace& place,
                               const RowDetail& row, const std::vector<std::size_t>& key_columns,
                               const std::stop_token& stop) {
    const binlog::Table& table = *row.table;
    const TableName name{table.schema, table.name};
    KeyTracer tracer(table, key_columns, place, key_of(row, key_columns));
    trace_updates(source, name, tracer, stop);

    std::vector<std::string> keys;
    for (std::string& each : tracer.keys()) {
        if (!std::ranges::contains(keys, each))
            keys.push_back(std::move(each));
        if (keys.size() > most_keys)
            throw Error(
                fmt::format("This row has had more than {} keys, which is too many to follow.", most_keys));
    }
    return keys.size() == 1 ? key_filter(row, key_columns)
                            : fmt::format("{} ({})", table_term(name), fmt::join(keys, " or "));
}

} // namespace relaylens::capture
