#pragma once

#include "app/cli/progress_line.h"
#include "models/log/filter/selection.h"
#include "models/log/filter/twice_read_source.h"
#include "models/log/place.h"
#include "models/schema/server_schema.h"

namespace relaylens::cli {

/// What a command does with the values in rows, and so how much it needs to know of their tables.
enum class Values { Unused, Shown, Replayed };

/// What a command is to read.
struct LogRequest {
    std::vector<std::filesystem::path> files;
    std::optional<mysql::ConnectionOptions> server; ///< In place of `files`.
    log::Range range;
    bool follow = false;
    log::Selection selection;
    Values values = Values::Shown;
    std::optional<mysql::ConnectionOptions> schema_server;
    bool trust_schema = false;
    bool reads_twice = false; ///< Whether LogInput::reopen may be called.
};

/// Logs opened for a command, with the schema that goes with them. It shows progress on a terminal.
class LogInput {
public:
    LogInput(const LogRequest& request, std::stop_token stop);

    /// Null if there is no server to ask.
    schema::ServerSchema* schema() const { return schema_.get(); }
    /// The range, unfiltered.
    log::EventSource& source() const { return *source_; }
    /// What to decode it with. May be null.
    binlog::DefinitionSource* definitions() const { return definitions_.get(); }

    /// Passes the selected changes to `writer`, and its text to standard output. Call it once. Throws as
    /// log::write_changes and `require_complete` do. Returns the transaction that the log leaves
    /// unfinished, if any.
    std::optional<binlog::Transaction> write_changes(log::ChangeWriter& writer);

    /// After reading: throws Error if changes that were asked for may be missing from the result.
    void require_complete() const;

    /// A line on standard error that does not collide with the progress. Any thread may call these.
    void note(std::string_view message) { progress_.note(message); }
    void note_unfinished(const std::optional<binlog::Transaction>& transaction);
    /// After reading, of the columns in the filter that no row had.
    void note_missing_columns();
    void show_progress(const std::function<std::string()>& text) { progress_.update(text); }
    /// The files again, once, from that transaction to their end.
    std::unique_ptr<log::EventSource> reopen(const log::FilePosition& from);
    /// Writes to standard output, likewise.
    void print(std::string_view bytes) { progress_.print(bytes); }

private:
    std::stop_token stop_;
    log::Selection selection_;
    bool has_gap_ = false;
    ProgressLine progress_;
    std::unique_ptr<schema::ServerSchema> schema_;
    std::unique_ptr<binlog::DefinitionSource> definitions_;
    std::vector<std::filesystem::path> files_;
    std::optional<log::TwiceReadSource> pipes_;
    std::unique_ptr<log::EventSource> source_;
};

} // namespace relaylens::cli
