#pragma once

#include "models/base/time.h"
#include "models/mysql/result.h"

#include <set>

// A statement that waits for one of the server's mutexes ignores timeouts, KILL and the end of its
// connection. To send it again would leave one more thread there each time. The process list tells of those
// that are left, whichever process sent them.
namespace relaylens::mysql {

/// "ann@corp" for "ann@corp@host", as USER() spells it.
std::string_view user_of(std::string_view login);

/// Whether `statement` is one of those in `batch`.
bool has_statement(std::string_view batch, std::string_view statement);

struct StuckThreads {
    /// How long anyone's SHOW BINARY LOG STATUS has waited.
    std::optional<Duration> binlog;
    /// How long a dump of this user's has waited to begin.
    std::optional<Duration> dump;
    /// Whether anyone's SHOW REPLICA STATUS waits.
    bool replica_status = false;
    /// Whether a receiver waits for disk space, with a lock that the replica status needs.
    bool relay_log = false;
    /// This user's statements that have run for longer than the session would wait for them.
    std::set<std::string> statements;

    bool any() const { return binlog || dump || replica_status || relay_log || !statements.empty(); }
    /// Whether one of `statements` may be longer than a process list without FULL shows.
    bool may_be_cut() const;

    /// From SHOW PROCESSLIST. The table in information_schema needs room in the server's tmpdir.
    static StuckThreads from(const Result& process_list, std::string_view user,
                             std::chrono::seconds read_timeout);
};

} // namespace relaylens::mysql
