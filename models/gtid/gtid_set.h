#pragma once

#include "models/gtid/gtid.h"

#include <span>
#include <vector>

namespace relaylens::gtid {

/// Transaction numbers from `first` to `last`, both included.
struct Interval {
    std::int64_t first = 0;
    std::int64_t last = 0;

    bool operator==(const Interval&) const = default;
};

/// A set of MySQL transactions. Every operation on two sets takes time linear in their intervals.
class GtidSet {
public:
    struct Entry {
        Origin origin;
        std::vector<Interval> intervals; ///< Ascending, neither touching nor empty.

        bool operator==(const Entry&) const = default;
    };

    GtidSet() = default;
    explicit GtidSet(const Gtid& gtid) { add(gtid); }

    /// Reads what the server accepts, and a literal \n as the mysql client prints it. Throws UsageError.
    static GtidSet parse(std::string_view text);
    /// As the server prints it, without the line breaks.
    std::string text() const;

    /// Ordered by UUID, then by tag.
    std::span<const Entry> entries() const { return entries_; }
    std::span<const Interval> intervals_of(const Origin& origin) const;
    bool empty() const { return entries_.empty(); }
    /// Saturates at the largest value.
    std::uint64_t count() const;

    bool contains(const Gtid& gtid) const;
    bool contains(const GtidSet& other) const;

    void add(const Gtid& gtid) { add(gtid.origin, {gtid.number, gtid.number}); }
    void add(const Origin& origin, Interval interval);

    /// The transactions of one server, tagged or not.
    GtidSet of_server(const Uuid& uuid) const;
    /// The numbers missing below the highest of each origin.
    GtidSet holes() const;

    friend GtidSet operator|(const GtidSet& left, const GtidSet& right);
    friend GtidSet operator&(const GtidSet& left, const GtidSet& right);
    friend GtidSet operator-(const GtidSet& left, const GtidSet& right);
    bool operator==(const GtidSet&) const = default;

private:
    void append(const Origin& origin, std::vector<Interval> intervals);

    std::vector<Entry> entries_;
};

} // namespace relaylens::gtid
