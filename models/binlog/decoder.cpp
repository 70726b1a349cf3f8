#include "models/binlog/decoder.h"

#include "models/binlog/event_time.h"
#include "models/binlog/memory_fault.h"
#include "models/binlog/table_cache.h"

#include <fmt/format.h>

namespace relaylens::binlog {

LogFault::LogFault(std::string_view file, std::uint64_t position, std::string_view cause)
    : Error(fmt::format("{}, offset {}: {}", file, position, cause)), position_(position) {}

class Decoder::Parts {
public:
    Parts(State& state, DefinitionSource* definitions) : state_(state), tables_(definitions) {}

    void decode(const EventRun& run, Visitor& visitor) {
        for_each_event(run, [&](const Event& event) {
            verify_checksum(event);
            if (event.type() == EventType::TransactionPayload)
                take_payload(event, visitor);
            else
                take(event, visitor);
        });
    }

    std::uint64_t skim(const EventRun& run) {
        // Nothing but the format outlives a GTID event, so all before the last one is passed over.
        std::size_t last_gtid = 0;
        std::uint64_t largest = 0;
        const auto first_format = state_.format;
        for_each_event(run, [&](const Event& event) {
            const EventType type = event.type();
            if (is_gtid(type) && state_.format == first_format)
                last_gtid = event.position - run.position;
            largest =
                std::max(largest, type == EventType::TransactionPayload ? parse_payload(event).inflated_size
                                                                        : event.bytes.size());
        });
        state_.format = first_format;
        Visitor nobody;
        for_each_event({run.file, run.position + last_gtid, run.bytes.substr(last_gtid)},
                       [&](const Event& event) { take(event, nobody, Depth::Skim); });
        return largest;
    }

private:
    enum class Depth : std::uint8_t { Skim, Decode };

    void for_each_event(const EventRun& run, auto take_event) {
        if (file_ != run.file || state_.format != cached_format_)
            forget_tables();
        file_ = run.file;
        std::uint64_t position = run.position;
        try {
            for (Bytes rest = run.bytes; !rest.empty();) {
                if (!state_.format || (rest.size() > 4 && Event{rest}.type() == EventType::FormatDescription))
                    [[unlikely]] {
                    state_.format = std::make_shared<const Format>(parse_format(rest));
                    forget_tables();
                }
                const Event event = event_at(rest, position, *state_.format);
                end_position_ = position + event.bytes.size();
                take_event(event);
                rest.remove_prefix(event.bytes.size());
                position = end_position_;
            }
        } catch (const DecodeError& fault) {
            throw LogFault(run.file, position, fault.what());
        } catch (const std::bad_alloc&) {
            throw memory_fault(run.file, position);
        }
    }

    void forget_tables() {
        tables_.clear();
        cached_format_ = state_.format;
    }

    void take(const Event& event, Visitor& visitor, Depth depth = Depth::Decode) {
        const EventType type = event.type();
        if (is_query(type))
            return take_query(event, visitor);
        const auto step = state_.boundaries.next(event, *state_.format);
        if (step.begins)
            begin(step, event, visitor);
        if (is_rows(type))
            take_rows(event, visitor, depth);
        else
            take_other(event, visitor);
        if (step.ends)
            end(*step.ends, end_position_, visitor);
    }

    void take_query(const Event& event, Visitor& visitor) {
        const Query query = parse_query(event, *state_.format, inflated_);
        const auto step = state_.boundaries.next(query.kind);
        if (step.begins)
            begin(step, event, visitor);
        visitor.on_event(event);
        if (query.kind != QueryKind::Begin && query.kind != QueryKind::Commit) {
            visitor.on_statement(state_.transaction, {event, query, state_.context});
            state_.context = {};
        }
        inflated_.clear();
        state_.transaction.ended_by_commit_query = query.kind == QueryKind::Commit;
        if (step.ends)
            end(*step.ends, end_position_, visitor);
    }

    void take_rows(const Event& event, Visitor& visitor, Depth depth) {
        // Old servers end a statement that changed nothing with an event for this table.
        constexpr std::uint64_t no_table = 0xff'ffff;
        const Format& format = *state_.format;
        const auto id = table_id_of(event, format);
        const auto table = std::ranges::find(state_.tables, id, &Table::id);
        const bool last = ends_statement(event, format);
        if (depth == Depth::Decode && table != state_.tables.end()) {
            RowsEvent rows = parse_rows(event, format, *table, inflated_);
            rows.statement_maps = state_.table_maps;
            visitor.on_event(event);
            visitor.on_rows(state_.transaction, rows);
            inflated_.clear();
        } else if (depth == Depth::Decode) {
            if (id != no_table || !last)
                throw DecodeError(fmt::format("no table map for table id {} comes before these rows", id));
            visitor.on_event(event);
        }
        if (last)
            state_.tables.clear();
    }

    void take_other(const Event& event, Visitor& visitor) {
        switch (event.type()) {
            using enum EventType;
        case TableMap: map_table(event); break;
        case Intvar:
        case Rand:
        case UserVar: state_.context.add(event, *state_.format); break;
        case XaPrepare: return take_xa_prepare(event, visitor);
        default: break;
        }
        visitor.on_event(event);
    }

    void map_table(const Event& event) {
        const auto& table = tables_.find(event, *state_.format, state_.transaction);
        state_.table_maps = state_.tables.empty() ? 1 : state_.table_maps + 1;
        if (const auto old = std::ranges::find(state_.tables, table->id, &Table::id);
            old != state_.tables.end())
            *old = table;
        else if (state_.tables.size() < max_statement_tables)
            state_.tables.push_back(table);
        else
            throw DecodeError(fmt::format("one statement maps more than {} tables", max_statement_tables));
        constexpr std::size_t max_statement_columns = 1 << 18;
        std::size_t columns = 0;
        for (const auto& mapped : state_.tables)
            columns += mapped->columns.size();
        if (columns > max_statement_columns)
            throw DecodeError(fmt::format("one statement maps more than {} columns", max_statement_columns));
    }

    void take_xa_prepare(const Event& event, Visitor& visitor) {
        const auto prepare = parse_xa_prepare(event);
        const std::string sql = prepare.sql();
        const Query query{.kind = prepare.one_phase ? QueryKind::XaCommit : QueryKind::XaPrepare, .sql = sql};
        visitor.on_event(event);
        visitor.on_statement(state_.transaction, {event, query, state_.context});
    }

    /// The events inside say how the transaction ends.
    void take_payload(const Event& payload, Visitor& visitor) {
        payloads_.start(payload);
        visitor.on_event(payload);
        for (bool first = true; const auto event = payloads_.next(); first = false) {
            const EventType type = event->type();
            if (is_gtid(type) || type == EventType::TransactionPayload ||
                type == EventType::FormatDescription || (!first && !state_.boundaries.inside()))
                throw DecodeError(
                    fmt::format("the compressed transaction holds a stray {} event", event_name(type)));
            take(*event, visitor);
        }
        if (state_.boundaries.inside())
            end(*state_.boundaries.next(payload, *state_.format).ends, end_position_, visitor);
    }

    void begin(const Boundaries::Step& step, const Event& event, Visitor& visitor) {
        if (step.abandons)
            end(Outcome::Abandoned, event.position, visitor);
        Transaction& transaction = state_.transaction;
        transaction.gtid = is_gtid(event.type()) ? parse_gtid(event) : GtidEvent();
        if (transaction.file != file_)
            transaction.file = file_;
        transaction.position = event.position;
        transaction.server_id = event.server_id();
        transaction.ended_by_commit_query = false;
        transaction.time = transaction_time(event, transaction.gtid);
        visitor.on_begin(transaction);
    }

    void end(Outcome outcome, std::uint64_t position, Visitor& visitor) {
        state_.tables.clear();
        if (!state_.context.empty())
            state_.context = {};
        visitor.on_end(state_.transaction, outcome, position);
    }

    State& state_;
    TableCache tables_;
    /// The file and the format under which `tables_` was filled.
    std::string file_;
    std::shared_ptr<const Format> cached_format_;
    /// Of the stored event in hand.
    std::uint64_t end_position_ = 0;
    PayloadReader payloads_;
    ByteBuffer inflated_;
};

Decoder::Decoder(DefinitionSource* definitions) : parts_(std::make_unique<Parts>(state_, definitions)) {}

Decoder::~Decoder() = default;

void Decoder::decode(const EventRun& run, Visitor& visitor) {
    parts_->decode(run, visitor);
}

std::uint64_t Decoder::skim(const EventRun& run) {
    return parts_->skim(run);
}

void Decoder::set_state(const State& state) {
    state_ = state;
}

} // namespace relaylens::binlog
