#include "models/binlog/transaction.h"

#include "models/binlog/rows_event.h"

namespace relaylens::binlog {
namespace {

/// Nothing after this event can be read, unless a server has sent it: that decrypts, and flags the event.
void require_unencrypted(const Event& event) {
    constexpr EventType percona_start_encryption{159};
    if ((event.type() == EventType::StartEncryption || event.type() == percona_start_encryption) &&
        (event.flags() & event_flag::ignorable) == 0)
        throw DecodeError(std::string(encrypted_log_advice));
}

} // namespace

Boundaries::Step Boundaries::next(const Event& event, const Format& format) {
    const auto belongs = [&] {
        const bool begins = !inside();
        if (begins)
            state_ = State::Announced;
        return Step{.begins = begins};
    };
    const auto ends = [&](Outcome outcome) {
        return Step{.begins = std::exchange(state_, State::Outside) == State::Outside, .ends = outcome};
    };

    const EventType type = event.type();
    if (is_gtid(type)) {
        const bool opens =
            type == EventType::MariadbGtid && (parse_gtid(event).flags & mariadb_flag::standalone) == 0;
        const Step step{.abandons = inside(), .begins = true};
        state_ = opens ? State::Explicit : State::Announced;
        return step;
    }
    if (is_query(type)) {
        ByteBuffer inflated;
        return next(parse_query(event, format, inflated).kind);
    }
    if (is_rows(type)) {
        // MySQL 5.1 wrote the rows of non-transactional tables without BEGIN and COMMIT.
        const bool last = state_ != State::Explicit && ends_statement(event, format);
        return last ? ends(Outcome::Committed) : belongs();
    }
    switch (type) {
        using enum EventType;
    case Xid:
    case TransactionPayload: return ends(Outcome::Committed);
    case XaPrepare: return ends(Cursor(event.body).u8() != 0 ? Outcome::Committed : Outcome::Prepared);
    case Incident: return state_ == State::Announced ? ends(Outcome::Committed) : Step();
    case TableMap:
    case Intvar:
    case Rand:
    case UserVar:
    case RowsQuery:
    case AnnotateRows:
    case BeginLoadQuery: return belongs();
    default: require_unencrypted(event); return {};
    }
}

Boundaries::Step Boundaries::next(QueryKind kind) {
    Step step{.begins = !inside()};
    switch (kind) {
        using enum QueryKind;
    case Begin:
        if (state_ == State::Explicit)
            step = {.abandons = true, .begins = true};
        [[fallthrough]];
    case XaStart: state_ = State::Explicit; return step;
    case Rollback: step.ends = Outcome::RolledBack; break;
    case Commit:
    case XaCommit:
    case XaRollback: step.ends = Outcome::Committed; break;
    default:
        if (state_ == State::Explicit)
            return step;
        step.ends = Outcome::Committed;
    }
    state_ = State::Outside;
    return step;
}

} // namespace relaylens::binlog
