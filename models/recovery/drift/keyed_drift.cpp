#include "models/recovery/drift/drift_search.h"
#include "models/recovery/literal.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

namespace relaylens::recovery {
namespace {

using binlog::ValueKind;

/// Each takes a reading of the unapplied log.
constexpr int max_rounds = 8;

class KeyedDrift {
public:
    explicit KeyedDrift(const DriftSearch& search) : search_(search), table_(*search.table) {}

    std::vector<RowRepair> find(std::span<const BlockedChange> changes) {
        for (const auto& change : changes) {
            if (has_values(change.before, table_.key) && rows_with(change.before, {table_.key}).empty())
                suspect(change.before, {});
            suspect_rows_in_the_way(change.after, change.before);
        }
        for (int round = 0; resolved_ < rows_.size(); ++round) {
            if (round == max_rounds)
                throw Inexact("each row that would be restored has another in its way");
            require_few(rows_.size());
            const auto first = std::exchange(resolved_, rows_.size());
            recall(std::span(rows_).subspan(first));
            for (auto index = first; index < resolved_; ++index) {
                if (const RowRepair repair = rows_[index].repair; differs(repair)) {
                    auto blockers = suspect_rows_in_the_way(repair.wanted, repair.wanted);
                    rows_[index].blockers = std::move(blockers);
                }
            }
        }
        for (std::size_t index = 0; index < rows_.size(); ++index)
            put_in_order(index);
        return std::move(ordered_);
    }

private:
    struct Suspect {
        enum class Order { Open, Visiting, Placed };

        SqlRow key;
        RowRepair repair;
        std::vector<std::size_t> blockers;
        Order order = Order::Open;
    };

    bool is_text(std::size_t column) const { return table_.table->columns[column].kind == ValueKind::String; }

    /// Equal for keys that differ only in what their collation ignores of ASCII.
    std::string folded_key(const SqlRow& row) const {
        std::string key;
        for (const auto column : table_.key) {
            std::string part(row[column].identity());
            if (is_text(column) && part.starts_with('\'')) {
                const std::string& collation = search_.definition->columns.at(column).collation;
                if (collation.ends_with("_ci"))
                    part = lowercase(part);
                while (part.ends_with(" '") && !collation.contains("_0900_") && !collation.contains("nopad"))
                    part.erase(part.size() - 2, 1);
            }
            key += part + '\n';
        }
        return key;
    }

    /// The replica's rows that share any of `keys` with `row`.
    std::vector<SqlRow> rows_with(const SqlRow& row, const std::vector<Columns>& keys) const {
        std::vector<std::string> conditions;
        for (const auto& key : keys) {
            if (has_values(row, key, true))
                conditions.push_back(key_condition(table_, row, key));
        }
        return select_rows(search_.replica, table_, conditions) | std::views::join |
               std::ranges::to<std::vector>();
    }

    std::size_t suspect(const SqlRow& key, const SqlRow& present) {
        const auto [known, is_new] = by_key_.try_emplace(folded_key(key), rows_.size());
        if (is_new)
            rows_.push_back({key, {search_.table, present}});
        return known->second;
    }

    /// `self` has the key of the row that is to become `row`.
    std::vector<std::size_t> suspect_rows_in_the_way(const SqlRow& row, const SqlRow& self) {
        std::vector<std::size_t> found;
        for (const SqlRow& other : rows_with(row, search_.unique_keys)) {
            if (self.empty() || folded_key(other) != folded_key(self))
                found.push_back(suspect(other, other));
        }
        return found;
    }

    /// The source is asked before its log is read, so the log has every change that the answer shows.
    void recall(std::span<Suspect> suspects) {
        const auto conditions = suspects | std::views::transform([this](const Suspect& each) {
                                    return key_condition(table_, each.key, table_.key);
                                }) |
                                std::ranges::to<std::vector>();
        std::map<std::string, Suspect*> by_key;
        std::set<Suspect*> open;
        for (auto&& [each, now] :
             std::views::zip(suspects, select_rows(search_.source, table_, conditions))) {
            open.insert(by_key[folded_key(each.key)] = &each);
            if (!now.empty())
                by_key[folded_key(each.repair.wanted = std::move(now.front()))] = &each;
        }

        UnappliedRowReader reader(search_.unapplied, *table_.table, search_.origins);
        const auto settle = [&](const SqlRow& wanted) {
            reader.require_no_cascade({.deletes = wanted.empty(), .updates = true});
        };
        const auto on_row = [&](const binlog::Transaction& transaction, const binlog::Row& row) {
            const SqlRow before = logged_row(table_, row.before, &table_.key);
            SqlRow after = logged_row(table_, row.after, &table_.key);
            for (auto&& [now, was] : std::views::zip(after, before))
                now = now.identity().empty() ? was : now;
            for (const SqlRow* image : {&before, &std::as_const(after)}) {
                if (image->empty())
                    continue;
                if (!has_values(*image, table_.key))
                    throw_partial_image();
                const auto found = by_key.find(folded_key(*image));
                if (found == by_key.end() || open.erase(found->second) == 0)
                    continue;
                require_unapplied(search_, transaction);
                SqlRow& wanted = found->second->repair.wanted;
                wanted = image == &before ? logged_row(table_, row.before) : SqlRow();
                if (!wanted.empty() && !has_values(wanted, writable_columns(table_)))
                    throw_partial_image();
                settle(wanted);
            }
            return !open.empty();
        };
        reader.read(mysql::binlog_end(search_.source), on_row, search_.stop);
        for (const Suspect* untouched : open)
            settle(untouched->repair.wanted);
    }

    static bool differs(const RowRepair& repair) {
        return repair.present.empty() != repair.wanted.empty() || !repair.changed_columns().empty();
    }

    void put_in_order(std::size_t index) {
        Suspect& row = rows_[index];
        if (row.order == Suspect::Order::Visiting)
            throw Inexact("rows have swapped the values of a unique key");
        if (row.order == Suspect::Order::Placed || !differs(row.repair))
            return;
        row.order = Suspect::Order::Visiting;
        for (const auto blocker : row.blockers)
            put_in_order(blocker);
        row.order = Suspect::Order::Placed;
        ordered_.push_back(row.repair);
    }

    const DriftSearch& search_;
    const SqlTable& table_;
    std::vector<Suspect> rows_;
    std::map<std::string, std::size_t> by_key_;
    std::size_t resolved_ = 0;
    std::vector<RowRepair> ordered_;
};

} // namespace

std::vector<RowRepair> keyed_drift(const DriftSearch& search, std::span<const BlockedChange> changes) {
    return KeyedDrift(search).find(changes);
}

} // namespace relaylens::recovery
