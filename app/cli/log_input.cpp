#include "app/cli/log_input.h"

#include "models/log/files/file_source.h"
#include "models/log/files/input_stream.h"
#include "models/log/files/log_file.h"
#include "models/log/files/log_sequence.h"
#include "models/log/server/server_source.h"

#include <fmt/format.h>

#include <set>

namespace relaylens::cli {
namespace {

class SourceWithProgress : public log::EventSource {
public:
    /// `total` is 0 if unknown.
    SourceWithProgress(std::unique_ptr<EventSource> source, std::uint64_t total, ProgressLine& progress)
        : source_(std::move(source)), total_(total), progress_(progress) {}

    bool read(log::Block& block, const std::stop_token& stop) override {
        if (!source_->read(block, stop))
            return false;
        done_ += block.bytes.size();
        progress_.update([&] {
            return fmt::format("Reading {}: {}{}", block.file, format_bytes(done_),
                               total_ >= done_ ? " of " + format_bytes(total_) : "");
        });
        return true;
    }

    bool may_continue() const override { return source_->may_continue(); }

private:
    std::unique_ptr<EventSource> source_;
    std::uint64_t total_;
    ProgressLine& progress_;
    std::uint64_t done_ = 0;
};

/// Says once why a table's columns have no names, since not every format has a place for that.
class ExplainedDefinitions : public binlog::DefinitionSource {
public:
    ExplainedDefinitions(DefinitionSource* schema, Values values, ProgressLine& progress)
        : schema_(schema), values_(values), progress_(progress) {}

    Answer find(const binlog::Table& table, const binlog::Transaction& transaction) override {
        const bool named = table.names == binlog::NameOrigin::Log;
        // Where MySQL logs names it logs all that showing a value takes. MariaDB leaves out some types.
        if (named && !table.written_by_mariadb && values_ != Values::Replayed)
            return {};
        auto answer = schema_->find(table, transaction);
        if (const auto problem = named ? "" : problem_with(table, answer); !problem.empty())
            say_once(fmt::format("No column names for {}: {}", table.full_name(), problem));
        return answer;
    }

private:
    static std::string problem_with(binlog::Table table, const Answer& answer) {
        if (!answer.definition)
            return answer.problem;
        binlog::apply_definition(table, answer.definition);
        return table.definition_problem;
    }

    void say_once(const std::string& message) {
        const std::scoped_lock lock(mutex_);
        if (said_.insert(message).second)
            progress_.note(message);
    }

    DefinitionSource* schema_;
    Values values_;
    ProgressLine& progress_;
    std::mutex mutex_;
    std::set<std::string> said_;
};

std::uint64_t total_size(const LogRequest& request) {
    if (request.server || request.range.from || request.range.to || std::ranges::contains(request.files, "-"))
        return 0;
    std::uint64_t total = 0;
    for (const auto& file : log::list_logs(request.files)) {
        if (log::is_compressed(file))
            return 0;
        std::error_code unknown;
        const auto size = std::filesystem::file_size(file, unknown);
        total += unknown ? 0 : size;
    }
    return total;
}

void check_order_of_files(const LogRequest& request, ProgressLine& progress) {
    const auto problems = log::check_sequence(log::list_logs(request.files));
    const auto& range = request.range;
    if (problems.disorder && (request.values == Values::Replayed || range.from || range.to))
        throw Error(*problems.disorder + " Name the logs oldest first.");
    if (problems.disorder)
        progress.note(*problems.disorder);
    const auto is_time = [](const auto& place) { return place && std::holds_alternative<WallTime>(*place); };
    if (problems.other_server && (is_time(range.from) || is_time(range.to)))
        throw Error(*problems.other_server +
                    " A time is no one place in them, so read each server's by itself.");
}

/// Speaks of an outage when it begins, changes and ends, not at each attempt.
auto outage_reporter(ProgressLine& progress) {
    return [&progress, problem = std::string()](const log::StreamState& state) mutable {
        if (state.problem == std::exchange(problem, state.problem))
            return;
        progress.note(problem.empty()
                          ? fmt::format("Connected again, going on from {}", state.position.text())
                          : "Reconnecting. " + problem);
    };
}

std::unique_ptr<schema::ServerSchema> open_schema(const LogRequest& request, ProgressLine& progress,
                                                  const std::stop_token& stop) {
    const bool same_server = request.schema_server == request.server;
    const auto show_search = [&progress](std::uint64_t bytes) {
        progress.update([&] {
            return fmt::format("Searching later binlog for ALTERs: {} (--trust-schema skips this)",
                               format_bytes(bytes));
        });
    };
    auto schema = std::make_unique<schema::ServerSchema>(
        schema::SchemaRequest{.server = request.schema_server.value(),
                              .log_files = request.files,
                              .log_server = same_server ? std::nullopt : request.server,
                              .trusted = request.trust_schema,
                              .on_search = show_search},
        stop);
    // A summary lacks only its hot rows without the server, and says so.
    if (!same_server && (request.values != Values::Unused || request.selection.filter.needs_values()))
        schema->connect();
    return schema;
}

} // namespace

LogInput::LogInput(const LogRequest& request, std::stop_token stop)
    : stop_(std::move(stop)), selection_(request.selection) {
    check_order_of_files(request, progress_);
    auto range = request.range;
    range.on_note = [this](const std::string& sentence) { note(sentence); };
    // A script is made of all or not at all.
    if (request.values != Values::Replayed)
        range.on_gap = [this](const std::string& sentence) {
            note(sentence);
            has_gap_ = true;
        };
    files_ = request.files;
    if (request.server)
        source_ = log::open_server(*request.server, range, request.follow, outage_reporter(progress_));
    else if (request.reads_twice && std::ranges::any_of(files_, log::is_pipe))
        source_ = log::restrict_to(pipes_.emplace(log::open_files(files_)).first_reading(), range);
    else
        source_ = log::open_files(files_, range, request.follow);
    if (!request.follow)
        source_ = std::make_unique<SourceWithProgress>(std::move(source_), total_size(request), progress_);
    if (request.schema_server)
        schema_ = open_schema(request, progress_, stop_);
    if (schema_)
        definitions_ = std::make_unique<ExplainedDefinitions>(schema_.get(), request.values, progress_);
}

std::optional<binlog::Transaction> LogInput::write_changes(log::ChangeWriter& writer) {
    auto unfinished = log::write_selected_changes(
        *source_, definitions_.get(), selection_, writer, [this](std::string_view text) { print(text); },
        stop_);
    note_missing_columns();
    require_complete();
    return unfinished;
}

void LogInput::require_complete() const {
    if (has_gap_)
        throw Error("The result is incomplete, as a part of the log is missing.");
}

void LogInput::note_missing_columns() {
    for (const std::string& complaint : selection_.filter.missing_columns())
        note(complaint);
}

std::unique_ptr<log::EventSource> LogInput::reopen(const log::FilePosition& from) {
    // By name, since the first reading has judged what a folder lacks for the range.
    return pipes_ ? log::restrict_to(pipes_->second_reading(), {.from = from})
                  : log::open_files(log::list_logs(files_), {.from = from});
}

void LogInput::note_unfinished(const std::optional<binlog::Transaction>& transaction) {
    if (transaction)
        note(fmt::format("The log ends inside the transaction at {}:{}, which may not have committed.",
                         transaction->file, transaction->position));
}

} // namespace relaylens::cli
