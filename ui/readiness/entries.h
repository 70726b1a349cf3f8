#pragma once

#include "models/findings/readiness/checklist.h"
#include "ui/state/appearance.h"

#include <QStringList>

namespace relaylens::readiness {

/// A row of a checklist or a route, in the words of the window.
struct Entry {
    QString id; ///< The same for as long as the row is about the same thing.
    theme::Tone tone = theme::Tone::Normal;
    QStringList cells;
    QString title;
    QString place; ///< Where its SQL is to be run; empty if the title says so.
    replication::Check line;
};

using Entries = std::vector<Entry>;

enum class Order { WorstFirst, AsGiven };

Entries entries_of(std::span<const replication::Check> lines, Order order);
/// Like checks, but none of them is a problem.
Entries advice_entries(std::span<const replication::Check> lines);
/// The steps of the routes of that name. Servers that get the same SQL one after another share a row.
Entries route_entries(std::span<const Route> routes, std::string_view name);

/// "✕ 2" for two lines that fail, "✓" if all pass, and nothing if there are none.
QString tally_of(std::span<const replication::Check> lines);
/// "db1, db2, db3 and 5 more"
QString some_names(const QStringList& names, qsizetype most);

} // namespace relaylens::readiness
