#include "ui/events/open_log.h"

#include "models/base/text.h"
#include "models/items/cell.h"
#include "models/log/browse/remembered_definitions.h"
#include "ui/theme/text.h"

namespace relaylens::events {

using theme::qt;
using Phase = log::SessionStatus::Phase;

namespace {

bool has_transaction_at(const log::TransactionIndex& index, const log::FilePosition& place) {
    const auto number = index.seek(place);
    const auto found = number ? index.find(*number) : std::nullopt;
    return found && found->place() == place;
}

} // namespace

OpenLog::OpenLog(monitor::ServerDefinition server, const log::CaptureCache& cache,
                 const std::optional<log::LogCopy>& earlier)
    : name_(items::line_text(server.display_name())), server_(std::move(server)),
      earlier_(earlier.has_value()),
      server_session_(std::make_shared<log::ServerSession>(server_->connection, cache, earlier)),
      session_(server_session_, &server_session_->session()) {
    // The tables that the server has now say nothing of another log.
    if (earlier)
        name_ = tr("%1, earlier log").arg(name_);
    else
        take_schema_from(server_->connection);
    rate_clock_.start();
}

OpenLog::OpenLog(std::vector<std::filesystem::path> paths) : paths_(std::move(paths)) {
    const std::filesystem::path& first = paths_.front();
    name_ = items::line_text((first.has_filename() ? first : first.parent_path()).filename().native());
    if (paths_.size() > 1)
        name_ = tr("%1 and %2 more").arg(name_, QString::number(paths_.size() - 1));
    session_ = log::browse_files(paths_);
    rate_clock_.start();
}

OpenLog::~OpenLog() {
    session_->stop();
    schema_stop_.request_stop();
    server_session_.reset();
    items::dispose(std::move(session_));
    schema_.reset();
    items::dispose(std::move(definitions_));
}

void OpenLog::take_schema_from(const mysql::ConnectionOptions& server) {
    std::exchange(schema_stop_, {}).request_stop();
    schema_.reset();
    items::dispose(std::move(definitions_));
    schema_ = std::make_shared<schema::ServerSchema>(schema::SchemaRequest{server, paths_},
                                                     schema_stop_.get_token());
    definitions_ = std::make_shared<log::RememberedDefinitions>(schema_);
}

log::TransactionSource OpenLog::source_of(const log::IndexedTransaction& transaction) const {
    return {session_->index(), transaction, definitions_};
}

void OpenLog::refresh() {
    status_ = session_->status();
    if (server_session_)
        take_latest_index();
    else
        look_in_files();
    measure_rate();
}

void OpenLog::take_latest_index() {
    holdings_ = server_session_->holdings();
    const auto& latest = holdings_.index;
    if (holdings_.shown != shown_copy_ || !awaited_in_whole_ ||
        has_transaction_at(*latest, *awaited_in_whole_)) {
        awaited_in_whole_.reset();
        take_index(latest);
    }
    if (std::exchange(log_changes_told_, holdings_.log_changes) != holdings_.log_changes)
        Q_EMIT log_changed();
}

void OpenLog::take_index(std::shared_ptr<log::TransactionIndex> index) {
    auto before = session_->index();
    if (index == before)
        return;
    const auto copy_before = std::exchange(shown_copy_, holdings_.shown);
    session_->set_index(std::move(index));
    items::dispose(std::move(before));
    counted_to_ = session_->index()->bounds().end;
    // What was learnt of ALTERs in one log says nothing of another.
    if (copy_before && copy_before != shown_copy_)
        take_schema_from(server_->connection);
    Q_EMIT index_replaced(copy_before == shown_copy_);
}

bool OpenLog::running() const {
    return status_.phase != Phase::Stopped && status_.phase != Phase::Failed;
}

void OpenLog::measure_rate() {
    constexpr std::uint64_t second = 1000;
    if (const std::uint64_t elapsed = rate_clock_.elapsed(); elapsed >= second) {
        const log::TransactionNumber end = session_->index()->bounds().end;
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
        if (holdings_.streamed_by_another) {
            text = tr("Following another window's stream from %1").arg(name_);
            break;
        }
        text = rate_ ? tr("Streaming from %1, reading %2 trx/s").arg(name_, qt(format_count(*rate_)))
                     : tr("Streaming from %1").arg(name_);
        break;
    default: text = tr("Not streaming from %1").arg(name_);
    }
    if (!holdings_.confirmed && !earlier_ && status_.phase != Phase::Opening && !awaited_ &&
        session_->index()->bounds().size() > 0)
        text += tr(" · Showing the cache, unchecked");
    const std::uint64_t used = holdings_.usage.bytes, quota = holdings_.usage.quota;
    return quota == 0 ? text
                      : tr("%1 · Cache %2 of %3").arg(text, qt(format_bytes(used)), qt(format_bytes(quota)));
}

void OpenLog::seek(const log::Place& place) {
    if (server_session_)
        return search_server(place, [place](log::ServerSession& server, const std::stop_token& stop) {
            return server.find(place, stop);
        });
    awaited_ = place;
    look_in_files();
}

void OpenLog::fill(const log::Gap& gap) {
    search_server(gap.from, [gap](log::ServerSession& server, const std::stop_token& stop) {
        return server.fill(gap, stop);
    });
}

void OpenLog::search_server(const log::Place& place, Search search) {
    awaited_ = place;
    server_search_.restart([server = server_session_, search = std::move(search)](
                               const std::stop_token& stop) { return search(*server, stop); },
                           [this](const items::Result<log::ServerSession::Found>& result) {
                               awaited_.reset();
                               if (!result) {
                                   Q_EMIT not_found(result.error());
                                   return;
                               }
                               holdings_ = server_session_->holdings();
                               const auto last = result->index->find(result->index->bounds().end - 1);
                               awaited_in_whole_.reset();
                               if (last && result->index != holdings_.index)
                                   awaited_in_whole_ = last->place();
                               take_index(result->index);
                               Q_EMIT found(result->number);
                           });
}

void OpenLog::stop_seeking() {
    server_search_.cancel();
    awaited_.reset();
    awaited_in_whole_.reset();
}

void OpenLog::erase() {
    stop_seeking();
    erasing_.start(
        [server = server_session_](const std::stop_token&) { server->erase(); },
        [this](const items::Result<void>& done) { Q_EMIT done ? erased() : not_found(done.error()); });
}

void OpenLog::look_in_files() {
    if (!awaited_)
        return;
    const log::Place place = *awaited_;
    if (const std::optional<log::TransactionNumber> number = session_->index()->seek(place)) {
        awaited_.reset();
        Q_EMIT found(*number);
    } else if (!running() || status_.phase == Phase::Watching) {
        awaited_.reset();
        const QString wanted = items::line_text(log::place_text(place));
        Q_EMIT not_found(
            std::holds_alternative<WallTime>(place)
                ? tr("Nothing that was read from %1 was committed at %2 or later.").arg(name_, wanted)
                : tr("%1 is not in what was read from %2.").arg(wanted, name_));
    }
}

} // namespace relaylens::events
