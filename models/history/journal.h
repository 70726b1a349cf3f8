#pragma once

#include "models/history/catalog.h"

namespace relaylens::history {

/// Writes what is stored only when it changes: settings, starts, sightings and findings.
/// It caches what it has written, so it must not outlive a failed transaction.
class Journal {
public:
    Journal(SQLite::Database& database, Catalog& catalog) : database_(database), catalog_(catalog) {}

    /// Call before the poll itself is added, and after the catalog has placed it.
    void add(const Poll& poll, bool after_gap);

private:
    struct OpenFinding {
        std::int64_t id = 0;
        Millis first = 0;
        Millis detailed = 0; ///< When `detail` was written.
        FindingRow detail;
    };
    /// Address, identity, channel, code, and which of several findings that share these.
    using FindingKey = std::tuple<std::string, std::string, std::string, std::string, int>;

    void start_afresh();
    void add_settings(Figure server, const SettingsPtr& settings, bool channels_known, Millis time);
    void add_start(std::int64_t server, Millis started, Millis time);
    void add_sightings(const Poll& poll);
    void add_findings(const Poll& poll);
    void add_detail(OpenFinding& open, const FindingRow& detail, Millis time);

    SQLite::Database& database_;
    Catalog& catalog_;
    Figure previous_; ///< The time of the last poll added.
    std::map<Figure, SettingsPtr> settings_;
    std::map<std::int64_t, Millis> starts_;
    std::map<Sighting, std::int64_t> sightings_;
    std::map<FindingKey, OpenFinding> findings_;
};

} // namespace relaylens::history
