#pragma once

#include "models/history/query.h"

namespace relaylens::history {

/// Keeps `servers` and `series` up to date. It caches them, so it must not outlive a failed transaction.
class Catalog {
public:
    explicit Catalog(SQLite::Database& database) : database_(database) {}

    /// The series that `poll` has something to say about, by their ids.
    std::map<std::int64_t, const PolledSeries*> place(const Poll& poll);
    /// After `place`. A server that has not answered yet is taken for the last one at its address.
    Figure server_id(const std::string& identity, const std::string& address);

private:
    struct Entry {
        std::int64_t id = 0;
        std::string name;
        std::string address;
        std::map<std::optional<std::string>, std::int64_t> active; ///< Series ids by channel.
    };

    Entry& entry_for(const PolledServer& server, Millis time);
    void activate_channels(Entry& entry, const PolledServer& server);
    std::vector<std::int64_t> active_series(Figure server);

    SQLite::Database& database_;
    std::map<std::string, Entry> by_identity_;
};

} // namespace relaylens::history
