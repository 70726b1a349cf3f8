#pragma once

#include "models/log/pipeline/change_writer.h"
#include "models/log/place.h"
#include "models/mysql/connection_options.h"

namespace relaylens::recovery {

/// What a script does with a row that is not as the log leads it to expect.
enum class Conflicts : std::uint8_t { Refuse, Keep, Overwrite };

/// The log that a selection came from, from the transaction at that place to its end.
using ReopenLog = std::function<std::unique_ptr<log::EventSource>(const log::FilePosition&)>;

struct ScriptOptions {
    /// Whether to reverse the changes, newest first and as one transaction, instead of repeating them.
    bool undo = false;
    Conflicts conflicts = Conflicts::Refuse;
    bool ignore_side_effects = false;
    /// For a log without end, and not for undo: prints each transaction as soon as it is whole.
    bool follow = false;

    /// Is asked for triggers and foreign keys. If its binlog has the selection, undo also reads on there, and
    /// compares its rows.
    std::optional<mysql::ConnectionOptions> server;
    std::stop_token stop;

    // For undo.
    /// Empty if the selection came from `server`.
    ReopenLog reopen_log;
    /// For tables whose rows cannot be told apart without a definition. May be null.
    binlog::DefinitionSource* definitions = nullptr;
    /// Whether a table may have been altered since.
    bool trust_schema = false;
    /// Gets a line on the work that follows the reading of the selection. May be empty.
    std::function<void(const std::function<std::string()>&)> progress;

    WriteBytes print;
    /// Gets what the script's comments warn of.
    std::function<void(std::string_view)> caution;
};

/// The script would not be exact. The message names the transaction and the cause.
class ScriptRefused : public Error {
public:
    using Error::Error;
};

/// Rows have changed since the selection, and no choice was made.
class ConflictsFound : public ScriptRefused {
public:
    /// `rows` has a line for each of the first of `count`.
    ConflictsFound(std::uint64_t count, std::vector<std::string> rows);

    std::uint64_t count() const { return count_; }
    const std::vector<std::string>& rows() const { return rows_; }

private:
    std::uint64_t count_;
    std::vector<std::string> rows_;
};

/// Turns changes into a script for the mysql client. It writes nothing to the buffers that it is passed: the
/// script is held back until `print`, so that a refusal leaves no part of it. Its calls throw ScriptRefused.
class SqlScript : public log::ChangeWriter {
public:
    /// Leaves out a transaction that has not ended. `caution` is one more, if not empty.
    virtual void print(std::string_view caution = {}) = 0;
    /// In place of `print`, if the log is damaged. What came before the fault can be repeated, by a script
    /// that ends in an error. It cannot be undone, since what came after is unknown.
    virtual void print_up_to_fault(std::uint64_t /*position*/) {}
};

std::unique_ptr<SqlScript> make_sql_script(ScriptOptions options);

} // namespace relaylens::recovery
