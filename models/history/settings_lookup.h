#pragma once

#include "models/history/query.h"

namespace relaylens::history {

/// The settings in force at `time`, of one server or, if that is empty, of the monitor.
class SettingsLookup {
public:
    explicit SettingsLookup(SQLite::Database& database);
    StoredSettings at(Figure server, Millis time);

private:
    Query query_;
};

} // namespace relaylens::history
