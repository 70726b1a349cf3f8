#pragma once

#include "models/capture/change_writer.h"
#include "models/report/sql/checks.h"

namespace relaylens::report {

struct ScriptOptions {
    /// Whether to reverse the changes, newest first and as one transaction, instead of repeating them.
    bool undo = false;
    /// Empty if there is no server to ask.
    SideEffectSource side_effects;
    bool ignore_side_effects = false;
    /// For a log without end, and not for undo: prints each transaction as soon as it is whole.
    bool follow = false;
    /// What the caller knows to be amiss with the log.
    std::vector<std::string> known_cautions;

    WriteBytes print;
    /// Gets what the script's comments warn of.
    std::function<void(std::string_view)> caution;
};

/// The script would not be exact. The message names the transaction and the cause.
class ScriptRefused : public Error {
public:
    using Error::Error;
};

/// Turns changes into a script for the mysql client. It writes nothing to the buffers that it is passed: the
/// script is held back until `print`, so that a refusal leaves no part of it. Its calls throw ScriptRefused.
class SqlScript : public capture::ChangeWriter {
public:
    /// Leaves out a transaction that has not ended. `caution` is one more, if not empty.
    virtual void print(std::string_view caution = {}) = 0;
};

std::unique_ptr<SqlScript> make_sql_script(ScriptOptions options);

} // namespace relaylens::report
