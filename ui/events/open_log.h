#pragma once

#include "models/capture/log_session.h"
#include "models/capture/outline.h"
#include "models/capture/server_schema.h"
#include "models/items/background.h"
#include "models/monitor/server_definition.h"

#include <QElapsedTimer>

namespace relaylens::events {

/// The server or files that the view shows, with words for their state.
class OpenLog : public QObject {
    Q_OBJECT

public:
    OpenLog(monitor::ServerDefinition server, capture::CaptureRequest request);
    explicit OpenLog(std::vector<std::filesystem::path> paths);
    /// Erases the capture, in the background.
    ~OpenLog() override;

    const QString& name() const { return name_; }
    /// Empty for files.
    const std::optional<monitor::ServerDefinition>& server() const { return server_; }
    capture::LogSession& session() const { return *session_; }
    /// Null for files, until a server is chosen.
    const std::shared_ptr<capture::ServerSchema>& schema() const { return schema_; }
    /// The same for decoders, which ask often.
    const std::shared_ptr<binlog::DefinitionSource>& definitions() const { return definitions_; }
    /// For the column names that the log lacks.
    void take_schema_from(const mysql::ConnectionOptions& server);
    capture::TransactionSource source_of(const capture::IndexedTransaction& transaction) const;

    /// Reads the session's state anew, and looks for the place that is sought.
    void refresh();
    const capture::SessionStatus& status() const { return status_; }
    /// Whether more transactions may still come without the user's doing.
    bool running() const;
    QString status_text() const;

    /// One of the three signals answers, at once or after a later `refresh`.
    void seek(const capture::Place& place);
    /// For a capture that was started in order to reach `place`.
    void await(const capture::Place& place) { awaited_ = place; }
    void stop_seeking();
    const std::optional<capture::Place>& awaited() const { return awaited_; }

Q_SIGNALS:
    void found(capture::Serial serial);
    void not_found(const QString& why);
    /// The server has the place, but this capture will not come to it.
    void found_on_server(const capture::Place& place, const capture::LogPosition& read_from);

private:
    std::optional<capture::Serial> find_in_index(const capture::Place& place) const;
    void ask_server(const capture::Place& place);
    bool has_passed(const capture::Place& place) const;
    void look_for_awaited();
    void measure_rate();

    QString name_;
    std::optional<monitor::ServerDefinition> server_;
    std::shared_ptr<capture::LogSession> session_;
    capture::SessionStatus status_;
    std::vector<std::filesystem::path> paths_;
    std::shared_ptr<capture::ServerSchema> schema_;
    std::shared_ptr<binlog::DefinitionSource> definitions_;
    std::stop_source schema_stop_;

    std::optional<capture::Place> awaited_;
    items::Jobs server_search_;

    QElapsedTimer rate_clock_;
    capture::Serial counted_to_ = 0;
    std::optional<std::uint64_t> rate_;
};

} // namespace relaylens::events
