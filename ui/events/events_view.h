#pragma once

#include "models/base/time.h"
#include "models/gtid/gtid.h"
#include "models/monitor/server_definition.h"

#include <QWidget>

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <vector>

namespace relaylens::log {
class TransactionIndex;
struct IndexedTransaction;
} // namespace relaylens::log

namespace relaylens::replication {
struct Snapshot;
}

namespace relaylens::events {

class ListCard;

/// The transactions of one server or of some files, the events of the selected one, and its rows.
class EventsView : public QWidget {
    Q_OBJECT

public:
    /// Captures are kept below `cache_folder`, which is created for the first. So is their quota, unless
    /// there is a `quota_file`.
    explicit EventsView(const std::filesystem::path& cache_folder,
                        const std::filesystem::path& quota_file = {}, QWidget* parent = nullptr);
    ~EventsView() override;

    /// The servers to offer. No stream starts until the user picks one. Cheap if nothing has changed.
    void set_servers(const std::vector<monitor::ServerDefinition>& servers);
    /// Names to show in place of the UUIDs in GTIDs. Cheap if nothing has changed.
    void set_server_names(const std::map<gtid::Uuid, std::string>& names);
    /// Marks the transactions that hold up a replica in it, also after it has caught up.
    void note_delays(const replication::Snapshot& snapshot);
    void set_zone(Zone zone);
    /// The filters used before that hold no row values, to be kept from one run to the next.
    QStringList filters_to_save() const;
    void set_saved_filters(const QStringList& filters);

    /// Starts to stream from `server`, unless it is the one being streamed.
    void open_server(const monitor::ServerDefinition& server);
    /// Selects a transaction of `server`, fetching it unless it is cached. It starts no stream. `place` is a
    /// GTID of MySQL or MariaDB, a time or FILE:POS. `change` counts the rows and statements before the one
    /// to select.
    void open_transaction(const monitor::ServerDefinition& server, const std::string& place,
                          std::uint64_t change = 0);
    /// Selects a transaction of what is open, if anything is.
    void go_to(const std::string& place);
    /// Binlogs, relay logs, index files or folders.
    void open_files(const std::vector<std::filesystem::path>& paths);
    /// Asks the user which files to open.
    void choose_files();

    struct Stream {
        monitor::ServerDefinition server;
        /// Null unless it is of all that is cached, and the server was seen to have that log.
        std::shared_ptr<const log::TransactionIndex> index;
    };
    /// Empty for files, for an earlier log, and while nothing is open.
    std::optional<Stream> stream() const;

    /// For the status bar: "Streaming from orders-1, 412 trx/s · Cache 1.2 GB of 4 GB". Empty while
    /// nothing is open.
    QString status_text() const;

Q_SIGNALS:
    void status_changed(const QString& text);
    /// A server or files were opened, so the view should come to the front.
    void opened();
    /// Null when none is shown any more. `picked` unless the list merely follows the newest.
    void transaction_shown(const relaylens::log::IndexedTransaction* transaction, bool picked);

private:
    friend class ActivityView;
    ListCard& list_card() const;

    class Parts;
    std::unique_ptr<Parts> parts_;
};

} // namespace relaylens::events
