#include "app/window/preferences.h"

#include "ui/theme/text.h"

#include <QSettings>

namespace relaylens::window {
namespace {

using namespace Qt::StringLiterals;

QStringList scheme_names() {
    return {u"system"_s, u"light"_s, u"dark"_s};
}

} // namespace

Preferences Preferences::load(const std::filesystem::path& file) {
    const QSettings stored(theme::qt(file.native()), QSettings::IniFormat);
    return {.scheme = static_cast<theme::Scheme>(
                std::max<qsizetype>(scheme_names().indexOf(stored.value("colors").toString()), 0)),
            .zone = stored.value("utc").toBool() ? Zone::Utc : Zone::Local,
            .notify = stored.value("notify", true).toBool(),
            .server_table = stored.value("server_table").toBool(),
            .geometry = stored.value("geometry").toByteArray(),
            .filters = stored.value("filters").toStringList(),
            .splitters = stored.value("splitters").toMap(),
            .columns = stored.value("columns").toMap()};
}

bool Preferences::save(const std::filesystem::path& file) const {
    QSettings stored(theme::qt(file.native()), QSettings::IniFormat);
    stored.setValue("colors", scheme_names()[std::to_underlying(scheme)]);
    stored.setValue("utc", zone == Zone::Utc);
    stored.setValue("notify", notify);
    stored.setValue("server_table", server_table);
    stored.setValue("geometry", geometry);
    stored.setValue("filters", filters);
    stored.setValue("splitters", splitters);
    stored.setValue("columns", columns);
    stored.sync();
    return stored.status() != QSettings::AccessError;
}

} // namespace relaylens::window
