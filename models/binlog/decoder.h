#pragma once

#include "models/binlog/payload.h"
#include "models/binlog/rows_event.h"
#include "models/binlog/small_events.h"
#include "models/binlog/table_definition.h"

namespace relaylens::binlog {

/// A query other than BEGIN and COMMIT. An XA_prepare event also arrives as the statement that it stands for.
struct Statement {
    const Event& event;
    const Query& query;
    const StatementContext& context;
};

/// Receives a log in order. All arguments are views that last for the call only.
class Visitor {
public:
    virtual ~Visitor() = default;

    virtual void on_begin(const Transaction&) {}
    /// Every event, before the more specific call for it. A payload is followed by the events inside it.
    virtual void on_event(const Event&) {}
    virtual void on_rows(const Transaction&, const RowsEvent&) {}
    virtual void on_statement(const Transaction&, const Statement&) {}
    /// `end_position` is just past the transaction's last event.
    virtual void on_end(const Transaction&, Outcome, std::uint64_t /*end_position*/) {}
};

/// Whole events that follow each other in one file.
struct EventRun {
    std::string_view file;
    std::uint64_t position = 0;
    Bytes bytes;
};

/// A DecodeError with its place: "bin.000042, offset 6720: the checksum is wrong..."
class LogFault : public Error {
public:
    LogFault(std::string_view file, std::uint64_t position, std::string_view cause);

    std::uint64_t position() const { return position_; }

private:
    std::uint64_t position_;
};

/// Turns runs of events into transactions, statements and rows, verifying every checksum.
class Decoder {
public:
    /// All that one event needs to know of those before it. A copy lets another decoder go on from there.
    struct State {
        std::shared_ptr<const Format> format; ///< Null before the first format description.
        Boundaries boundaries;
        Transaction transaction;                          ///< The open one, or else the last.
        std::vector<std::shared_ptr<const Table>> tables; ///< Mapped for the present statement.
        std::uint32_t table_maps = 0;                     ///< More than `tables` if one was mapped twice.
        StatementContext context;
    };

    /// `definitions` may be null; else it must outlive the decoder.
    explicit Decoder(DefinitionSource* definitions = nullptr);
    ~Decoder();

    /// Throws LogFault, after all events before the faulty one have been visited.
    void decode(const EventRun& run, Visitor& visitor);
    /// Reaches the state that `decode` would, many times faster, checking next to nothing.
    /// Returns the size of the largest event, counting a payload as inflated.
    std::uint64_t skim(const EventRun& run);

    const State& state() const { return state_; }
    /// To start at a transaction in mid-file, only `format` need be set.
    void set_state(const State& state);

private:
    class Parts;

    State state_;
    std::unique_ptr<Parts> parts_;
};

} // namespace relaylens::binlog
