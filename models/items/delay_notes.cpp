#include "models/items/delay_notes.h"

#include "models/findings/diagnosis.h"
#include "models/items/cell.h"

#include <QStringList>

#include <algorithm>

namespace relaylens::items {

bool DelayNotes::take(const replication::Snapshot& snapshot) {
    constexpr std::size_t max_remembered = 500;
    bool changed = false;
    for (const replication::Server& server : snapshot.servers) {
        for (const replication::Channel& channel : server.channels) {
            if (!channel.diagnosis || !blames_transaction(channel.diagnosis->cause) ||
                channel.diagnosis->transaction.empty() || !channel.lag.at_least)
                continue;
            const std::string& gtid = channel.diagnosis->transaction;
            const auto known = std::ranges::find(entries_, gtid, &Entry::gtid);
            Duration& lag =
                (known != entries_.end() ? *known : entries_.emplace_front(gtid)).lags[server.name];
            lag = std::max(lag, channel.lag.value.value_or(*channel.lag.at_least));
            changed = true;
        }
    }
    entries_.resize(std::min(entries_.size(), max_remembered));
    return changed;
}

QString DelayNotes::note_on(const std::string& gtid) const {
    const auto entry = std::ranges::find(entries_, gtid, &Entry::gtid);
    if (entry == entries_.end())
        return {};
    QStringList replicas;
    for (const auto& [name, lag] : entry->lags)
        replicas << tr("%1, %2 behind").arg(line_text(name), QString::fromStdString(format_duration(lag)));
    return tr("held up %1").arg(replicas.join(QStringLiteral("; ")));
}

} // namespace relaylens::items
