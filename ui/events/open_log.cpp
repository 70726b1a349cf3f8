#include "ui/events/open_log.h"

#include "models/base/text.h"
#include "models/capture/locate.h"
#include "models/capture/remembered_definitions.h"
#include "models/items/cell.h"
#include "ui/theme/text.h"

namespace relaylens::events {

using theme::qt;
using Phase = capture::SessionStatus::Phase;

OpenLog::OpenLog(monitor::ServerDefinition server, capture::CaptureRequest request)
    : name_(items::line_text(server.display_name())), server_(std::move(server)),
      session_(capture::browse_server(std::move(request))) {
    take_schema_from(server_->connection);
    rate_clock_.start();
}

OpenLog::OpenLog(std::vector<std::filesystem::path> paths) : paths_(std::move(paths)) {
    const std::filesystem::path& first = paths_.front();
    name_ = items::line_text((first.has_filename() ? first : first.parent_path()).filename().native());
    if (paths_.size() > 1)
        name_ = tr("%1 and %2 more").arg(name_, QString::number(paths_.size() - 1));
    session_ = capture::browse_files(paths_);
    rate_clock_.start();
}

OpenLog::~OpenLog() {
    session_->stop();
    schema_stop_.request_stop();
    items::dispose(std::move(session_));
    schema_.reset();
    items::dispose(std::move(definitions_));
}

void OpenLog::take_schema_from(const mysql::ConnectionOptions& server) {
    std::exchange(schema_stop_, {}).request_stop();
    schema_.reset();
    items::dispose(std::move(definitions_));
    schema_ = std::make_shared<capture::ServerSchema>(capture::SchemaRequest{server, paths_},
                                                      schema_stop_.get_token());
    definitions_ = std::make_shared<capture::RememberedDefinitions>(schema_);
}

capture::TransactionSource OpenLog::source_of(const capture::IndexedTransaction& transaction) const {
    return {session_->index(), transaction, definitions_};
}

void OpenLog::refresh() {
    status_ = session_->status();
    measure_rate();
    look_for_awaited();
}

bool OpenLog::running() const {
    return status_.phase != Phase::Stopped && status_.phase != Phase::Failed;
}

void OpenLog::measure_rate() {
    constexpr std::uint64_t second = 1000;
    if (const std::uint64_t elapsed = rate_clock_.elapsed(); elapsed >= second) {
        const capture::Serial end = session_->index()->bounds().end;
        rate_ = ((end - counted_to_) * second + elapsed / 2) / elapsed;
        counted_to_ = end;
        rate_clock_.start();
    }
}

QString OpenLog::status_text() const {
    const QString bytes = qt(format_bytes(status_.bytes)), limit = qt(format_bytes(status_.byte_limit));
    if (!server_) {
        if (status_.phase == Phase::Opening || status_.phase == Phase::Indexing)
            return tr("Indexing %1, %2 of %3").arg(name_, bytes, limit);
        return (status_.bytes + status_.byte_limit / 100 < status_.byte_limit
                    ? tr("%1 · %2 of %3 read").arg(name_, bytes, limit)
                    : tr("%1 · %2").arg(name_, limit));
    }
    QString text;
    switch (status_.phase) {
    case Phase::Opening: text = tr("Connecting to %1").arg(name_); break;
    case Phase::Reconnecting: text = tr("Reconnecting to %1").arg(name_); break;
    case Phase::Streaming:
        text = rate_ ? tr("Streaming from %1, reading %2 trx/s").arg(name_, qt(format_count(*rate_)))
                     : tr("Streaming from %1").arg(name_);
        break;
    default: text = tr("Not streaming from %1").arg(name_);
    }
    return status_.byte_limit == 0 ? text : tr("%1 · Capture %2 of %3").arg(text, bytes, limit);
}

void OpenLog::seek(const capture::Place& place) {
    server_search_.cancel();
    awaited_ = place;
    if (server_ && !find_in_index(place))
        ask_server(place);
    else
        look_for_awaited();
}

std::optional<capture::Serial> OpenLog::find_in_index(const capture::Place& place) const {
    const capture::TransactionIndex& index = *session_->index();
    const std::optional<capture::Serial> serial = index.seek(place);
    // The server may have earlier ones that were also committed after that time.
    if (server_ && std::holds_alternative<WallTime>(place) && serial == index.bounds().first)
        return std::nullopt;
    return serial;
}

void OpenLog::ask_server(const capture::Place& place) {
    server_search_.start([login = server_->connection,
                          place](const std::stop_token& stop) { return capture::locate(login, place, stop); },
                         [this, place](const items::Result<capture::LogPosition>& position) {
                             if (!position) {
                                 awaited_.reset();
                                 Q_EMIT not_found(position.error());
                                 return;
                             }
                             const capture::TransactionIndex& index = *session_->index();
                             const bool whole_file_kept =
                                 status_.start && *status_.start <= *position && index.bounds().first == 0;
                             const bool after_newest = std::holds_alternative<WallTime>(place) &&
                                                       !index.seek(place) && index.bounds().size() > 0;
                             if (!running() || !(whole_file_kept || after_newest))
                                 Q_EMIT found_on_server(place, *position);
                         });
}

void OpenLog::stop_seeking() {
    server_search_.cancel();
    awaited_.reset();
}

/// Whether a stream has gone on to a later file than that of `place`.
bool OpenLog::has_passed(const capture::Place& place) const {
    const auto* position = std::get_if<capture::FilePosition>(&place);
    const capture::TransactionIndex& index = *session_->index();
    const auto newest = index.find(index.bounds().end - 1);
    return server_ && position && newest &&
           capture::compare_log_names(newest->place().file, position->file) > 0 && !index.seek(place);
}

void OpenLog::look_for_awaited() {
    if (!awaited_ || server_search_.busy())
        return;
    const capture::Place place = *awaited_;
    if (const std::optional<capture::Serial> serial = session_->index()->seek(place)) {
        awaited_.reset();
        Q_EMIT found(*serial);
    } else if (!running() || status_.phase == Phase::Watching || has_passed(place)) {
        awaited_.reset();
        const QString wanted = items::line_text(capture::place_text(place));
        Q_EMIT not_found(
            std::holds_alternative<WallTime>(place)
                ? tr("Nothing that was read from %1 was committed at %2 or later.").arg(name_, wanted)
                : tr("%1 is not in what was read from %2.").arg(wanted, name_));
    }
}

} // namespace relaylens::events
