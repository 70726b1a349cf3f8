#include "models/history/writer.h"

#include "models/history/activity_rows.h"
#include "models/history/diagnoses.h"
#include "models/history/history_file.h"
#include "models/history/journal.h"
#include "models/history/sample_rows.h"
#include "models/history/upkeep.h"

#include <SQLiteCpp/Transaction.h>
#include <sqlite3.h>

namespace relaylens::history {

class Writer::Session {
public:
    Session(std::filesystem::path path, const Retention& retention) : path_(std::move(path)) {
        set_retention(database(), retention);
    }

    ~Session() {
        // SQLite does not do this for a file that has moved, which would then lack its last minutes.
        if (file_is_gone())
            database().tryExec("PRAGMA wal_checkpoint(TRUNCATE)");
    }

    const std::filesystem::path& path() const { return path_; }

    bool file_is_gone() {
        int moved = 0;
        sqlite3_file_control(database().getHandle(), "main", SQLITE_FCNTL_HAS_MOVED, &moved);
        return moved != 0;
    }

    Outcome write(std::span<const PollPtr> polls, std::span<const StreamActivity> activities) {
        // When one recorder takes over from another, their last and first polls overlap by a moment.
        constexpr Millis handover = 5000;
        Outcome outcome;
        SQLite::Transaction transaction(database(), SQLite::TransactionBehavior::IMMEDIATE);
        for (const auto& poll : polls) {
            const bool taken = is_recorded(poll->time);
            outcome.clock_set_back = taken && is_recorded(poll->time + handover);
            if (!taken && add(*poll))
                ++outcome.saved;
        }
        for (const auto& activity : activities)
            write_activity(database(), activity);
        transaction.commit();
        return outcome;
    }

private:
    SQLite::Database& database() { return file_.database; }

    bool is_recorded(Millis time) {
        return start_of_next_poll_.with(time).figure().value_or(time) < time ||
               is_only_rolled_up_.with(start_of(time, minute_ms)).figure() == 1;
    }

    bool add(const Poll& poll) {
        const auto placed = catalog_.place(poll);
        if (placed.empty())
            return false;
        keep_up(database(), poll.time);

        // The poll before this one may have been left out, or have been another recorder's.
        const Figure previous = previous_poll_.with(poll.time).figure();
        const bool after_gap = poll.after_gap || previous != poll.time - poll.duration;
        const Millis duration = previous ? std::min(poll.duration, poll.time - *previous) : poll.duration;
        journal_.add(poll, after_gap);
        diagnoses_.add(poll.time, placed, after_gap);
        add_poll_.with(poll.time, duration, Millis(after_gap)).run();

        if (after_gap)
            states_.clear();
        samples_.add(poll.time, placed);
        for (const auto& [id, series] : placed)
            add_state(poll.time, id, series->state);
        for (const auto& server : poll.servers) {
            if (server.position)
                add_position_
                    .with(poll.time, catalog_.server_id(server.identity, server.address()), *server.position)
                    .run();
        }
        return true;
    }

    void add_state(Millis time, std::int64_t series, const State& state) {
        auto& [written, last] = states_[series];
        if (last == state || (last.same_in_kind(state) && time - written < minute_ms))
            return;
        add_state_.with(time, series, state).run();
        written = time;
        last = state;
    }

    std::filesystem::path path_;
    WritableFile file_ = open_for_writing(path_);
    Catalog catalog_{database()};
    Journal journal_{database(), catalog_};
    SampleWriter samples_{database()};
    DiagnosisWriter diagnoses_{database()};
    std::map<std::int64_t, std::pair<Millis, State>>
        states_; ///< The last one written for each series, and when.

    Query start_of_next_poll_{
        database(), "SELECT time_ms - duration_ms FROM polls WHERE time_ms >= ? ORDER BY time_ms LIMIT 1"};
    Query is_only_rolled_up_{database(),
                             "SELECT EXISTS (SELECT 1 FROM minutes WHERE time_ms = ?1) AND NOT EXISTS "
                             "(SELECT 1 FROM polls WHERE time_ms >= ?1 AND time_ms < ?1 + 60000)"};
    Query previous_poll_{database(), "SELECT max(time_ms) FROM polls WHERE time_ms < ?"};
    Query add_poll_{database(),
                    "INSERT INTO polls (time_ms, duration_ms, after_gap, rolled_up) VALUES (?, ?, ?, 0)"};
    Query add_state_ = row_writer(database(), "states", columns_of<State>());
    Query add_position_ = row_writer(database(), "positions", columns_of<Position>(), "server_id");
};

Writer::Writer(const std::filesystem::path& file, const Retention& retention)
    : session_(explaining(file, [&] { return std::make_unique<Session>(file, retention); })) {}

Writer::~Writer() = default;

Writer::Outcome Writer::write(std::span<const PollPtr> polls, std::span<const StreamActivity> activities) {
    return explaining(session_->path(), [&] { return session_->write(polls, activities); });
}

bool Writer::file_is_gone() const {
    return session_->file_is_gone();
}

} // namespace relaylens::history
