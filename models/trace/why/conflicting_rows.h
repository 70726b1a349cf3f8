#pragma once

#include "models/mysql/connection.h"
#include "models/topology/error_text.h"
#include "models/trace/excerpt/excerpt.h"

// Which rows of a failed transaction the replica cannot apply. Its error names only the event.
namespace relaylens::trace {

struct Conflict {
    std::size_t change = 0; ///< In the excerpt.
    bool duplicate = false; ///< The replica has a row with the new key. Else it lacks the old row.
    /// The columns of that key. Empty if they are unknown, or if there is none.
    std::vector<std::size_t> key;
};

bool is_of_failing_table(const Change& change, const replication::ApplierFault& fault);

/// From the error alone: the one row that fits it, if only one does.
std::optional<Conflict> conflict_named_by(const replication::ApplierFault& fault, const Excerpt& excerpt);

/// Looks up the keys of the failing table's rows on the replica, and fills in what it has in their place.
/// The first is the one that it failed on. Empty if that leaves doubt. Throws Error.
std::vector<Conflict> conflicts_on(mysql::Connection& replica, const replication::ApplierFault& fault,
                                   Excerpt& excerpt);

/// "code = SPRING-1"
std::string key_text(const Conflict& conflict, const Change& change);
/// Whether `other` changes a row with the key at which `change` conflicts.
bool touches_same_key(const Conflict& conflict, const Change& change, const Change& other);

} // namespace relaylens::trace
