#pragma once

#include "models/items/job_runner.h"
#include "models/log/browse/outline.h"
#include "models/log/cache/server_session.h"
#include "models/monitor/server_definition.h"
#include "models/schema/server_schema.h"

#include <QElapsedTimer>

namespace relaylens::events {

/// The server or files that the view shows, with words for their state.
class OpenLog : public QObject {
    Q_OBJECT

public:
    /// Shows what is cached, and streams once its session is resumed. See ServerSession for `earlier`.
    OpenLog(monitor::ServerDefinition server, const log::CaptureCache& cache,
            const std::optional<log::LogCopy>& earlier = {});
    explicit OpenLog(std::vector<std::filesystem::path> paths);
    ~OpenLog() override;

    const QString& name() const { return name_; }
    /// Empty for files.
    const std::optional<monitor::ServerDefinition>& server() const { return server_; }
    log::LogSession& session() const { return *session_; }
    /// Whether it is a log that its server no longer has.
    bool earlier() const { return earlier_; }
    /// Of a server, as of the last `refresh`.
    const log::ServerSession::Holdings& holdings() const { return holdings_; }
    /// Whether the index is of all that is cached, and the server was seen to have that log.
    bool whole_and_confirmed() const { return holdings_.confirmed && !awaited_in_whole_; }
    /// Null for files, until a server is chosen.
    const std::shared_ptr<schema::ServerSchema>& schema() const { return schema_; }
    /// The same for decoders, which ask often.
    const std::shared_ptr<binlog::DefinitionSource>& definitions() const { return definitions_; }
    /// For the column names that the log lacks.
    void take_schema_from(const mysql::ConnectionOptions& server);
    log::TransactionSource source_of(const log::IndexedTransaction& transaction) const;

    /// Reads the session's state anew, and looks for the place that is sought.
    void refresh();
    const log::SessionStatus& status() const { return status_; }
    /// Whether more transactions may still come without the user's doing.
    bool running() const;
    QString status_text() const;

    /// `found` or `not_found` answers, at once or after a later `refresh`.
    void seek(const log::Place& place);
    /// The same for the first transaction of a gap, which is fetched.
    void fill(const log::Gap& gap);
    void stop_seeking();
    const std::optional<log::Place>& awaited() const { return awaited_; }
    /// Deletes what is cached of the server. `erased` or `not_found` answers.
    void erase();

Q_SIGNALS:
    void found(log::TransactionNumber number);
    void not_found(const QString& why);
    /// The session has another index, in which numbers mean other transactions.
    void index_replaced(bool same_log);
    /// The server has been reset, restored or replaced.
    void log_changed();
    void erased();

private:
    using Search = std::function<log::ServerSession::Found(log::ServerSession&, const std::stop_token&)>;

    void search_server(const log::Place& place, Search search);
    void take_index(std::shared_ptr<log::TransactionIndex> index);
    void take_latest_index();
    void look_in_files();
    void measure_rate();

    QString name_;
    std::optional<monitor::ServerDefinition> server_;
    bool earlier_ = false;
    std::shared_ptr<log::ServerSession> server_session_;
    log::ServerSession::Holdings holdings_;
    /// Of the index that is shown.
    std::optional<log::LogCopy> shown_copy_;
    int log_changes_told_ = 0;
    /// While only the surroundings of a transaction are shown: the last of them.
    std::optional<log::FilePosition> awaited_in_whole_;
    std::shared_ptr<log::LogSession> session_;
    log::SessionStatus status_;
    std::vector<std::filesystem::path> paths_;
    std::shared_ptr<schema::ServerSchema> schema_;
    std::shared_ptr<binlog::DefinitionSource> definitions_;
    std::stop_source schema_stop_;

    std::optional<log::Place> awaited_;
    items::JobRunner server_search_, erasing_;

    QElapsedTimer rate_clock_;
    log::TransactionNumber counted_to_{};
    std::optional<std::uint64_t> rate_;
};

} // namespace relaylens::events
