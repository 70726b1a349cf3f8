#pragma once

#include "models/base/text_buffer.h"

#include <cstdint>

namespace relaylens::recovery {

/// Makes a script commit all of a transaction or none of it, also where the client goes on after an error,
/// as it does under --force or when the script is pasted.
///
/// The variable @rl_step counts the steps that have succeeded, and each statement that changes rows requires
/// its own number. So after an error, a row that is not as expected, a missing line or a reconnection, no
/// later statement changes anything. The session runs without autocommit, and commits by switching that on:
/// SET takes a condition, which COMMIT does not.
class ScriptGuard {
public:
    using Step = std::int64_t;

    /// What a statement must have done for the script to go on.
    enum class Expect : std::uint8_t {
        OneRow,
        OneRowOrNone,
        NoError,   ///< Of a statement without a result set.
        AnyResult, ///< No error, of any statement.
    };

    /// `first` lets a part that is written later lead up to one that is numbered already.
    explicit ScriptGuard(Step first = 1) : step_(first) {}

    Step step() const { return step_; }

    /// Starts the script. `settings` are assignments for SET, and may start with NAMES. They are set back at
    /// the end. In an open transaction, it rolls that back and does nothing.
    void begin(TextBuffer& out, std::string_view settings) const;

    /// "@rl_step = 7", which the next statement must have in its WHERE.
    void write_condition(TextBuffer& out) const;
    /// Follows a statement and its semicolon directly, and ends the line. `also` is a further condition, and
    /// `assignment` one more for its SET, in which ROW_COUNT() is still the statement's.
    void advance(TextBuffer& out, Expect expected, std::string_view also = {},
                 std::string_view assignment = {});
    /// A statement that changes no rows, as a step. It runs even if an earlier step has failed.
    void run(TextBuffer& out, std::string_view statement);
    /// A step that fails if `reason`, an SQL expression, is not NULL. Its text is then the script's error.
    void stop_if(TextBuffer& out, std::string_view reason);
    /// Commits, unless a step has failed.
    void commit(TextBuffer& out);

    /// Goes on at another step, for parts that run in another order than they were numbered in.
    static void jump(TextBuffer& out, Step from, Step to);
    /// Forgets the steps from `step` on, whose text has been dropped.
    void go_back_to(Step step) { step_ = step; }

    /// Rolls back what is uncommitted and switches autocommit on.
    static void leave_transaction(TextBuffer& out);
    /// For statements that need autocommit and change no rows, between transactions. They may be none.
    static void outside_transaction(TextBuffer& out, std::string_view statements);
    /// Ends the script here, unless its client goes on after errors. `outcome` is as for `end`.
    void raise_if_failed(TextBuffer& out, std::string_view outcome) const;
    /// The last statement raises an error unless all steps succeeded. `outcome` starts its message, as in
    /// "Nothing was changed."
    void end(TextBuffer& out, std::string_view outcome) const;

private:
    std::string failure_text(std::string_view outcome) const;
    void write_success(TextBuffer& out, std::string_view condition, std::string_view also = {});

    Step step_;
};

} // namespace relaylens::recovery
