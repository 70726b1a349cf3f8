#include "models/log/cache/gtid_marks.h"

#include "models/log/index/transaction_index.h"

#include <algorithm>

namespace relaylens::log {

void GtidMarks::add(const binlog::Event& event) {
    if (binlog::is_gtid(event.type())) {
        add(binlog::parse_gtid(event).id);
    } else if (event.type() == binlog::EventType::PreviousGtids) {
        add(binlog::parse_previous_gtids(event));
    } else if (event.type() == binlog::EventType::MariadbGtidList) {
        for (const gtid::MariadbGtid& last : binlog::parse_gtid_list(event))
            add(last);
    }
}

void GtidMarks::add(binlog::TransactionId id) {
    if (const std::uint64_t number = take_number(id); number != 0) {
        std::uint64_t& highest = highest_[id];
        highest = std::max(highest, number);
    }
}

void GtidMarks::add(const gtid::GtidSet& set) {
    for (const auto& [origin, intervals] : set.entries())
        add(gtid::Gtid{origin, intervals.back().last});
}

void GtidMarks::add(const GtidMarks& other) {
    for (const binlog::TransactionId& id : other.ids())
        add(id);
}

bool GtidMarks::reaches(const GtidMarks& other) const {
    return std::ranges::all_of(other.highest_, [&](const auto& mark) {
        const auto own = highest_.find(mark.first);
        return own != highest_.end() && own->second >= mark.second;
    });
}

std::vector<binlog::TransactionId> GtidMarks::ids() const {
    std::vector<binlog::TransactionId> ids;
    ids.reserve(highest_.size());
    for (const auto& [origin, number] : highest_)
        ids.push_back(Shape{origin}.id_with(number));
    return ids;
}

} // namespace relaylens::log
