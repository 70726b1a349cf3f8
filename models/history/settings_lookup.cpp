#include "models/history/settings_lookup.h"

namespace relaylens::history {

SettingsLookup::SettingsLookup(SQLite::Database& database)
    : query_(database, "SELECT channel, name, value, max(time_ms) FROM settings "
                       "WHERE server_id IS ? AND time_ms <= ? GROUP BY channel, name") {}

StoredSettings SettingsLookup::at(Figure server, Millis time) {
    StoredSettings settings;
    for (query_.with(server, time); query_.next();) {
        SettingKey key;
        std::optional<std::string> value;
        query_.read(key.channel, key.name, value);
        if (value)
            settings.emplace_hint(settings.end(), std::move(key), std::move(*value));
    }
    return settings;
}

} // namespace relaylens::history
