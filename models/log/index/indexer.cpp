#include "models/log/index/indexer.h"

#include "models/binlog/row_counter.h"
#include "models/log/pipeline/block_pipeline.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <list>
#include <unordered_map>

namespace relaylens::log {
namespace {

std::uint16_t trait_of(binlog::QueryKind kind) {
    using enum binlog::QueryKind;
    switch (kind) {
    case Ddl: return trait::ddl;
    case Statement: return trait::statement;
    case RollbackToSavepoint: return trait::control | trait::partly_rolled_back;
    case XaCommit: return trait::control | trait::xa_completion;
    case XaRollback: return trait::control | trait::xa_completion | trait::rolled_back;
    default: return trait::control;
    }
}

std::uint16_t trait_of(binlog::Outcome outcome) {
    using enum binlog::Outcome;
    switch (outcome) {
    case RolledBack: return trait::rolled_back;
    case Prepared: return trait::xa_prepared;
    case Abandoned: return trait::abandoned;
    default: return 0;
    }
}

std::uint32_t saturated(std::uint64_t count) {
    return static_cast<std::uint32_t>(
        std::min<std::uint64_t>(count, std::numeric_limits<std::uint32_t>::max()));
}

/// A transaction, or as much of it as one block has.
struct PartialTransaction {
    TransactionRecord record;
    binlog::RowCounts rows;
    PackedShape shape;
    TransactionClock clock;
    EventAddress end{};

    void clear() {
        record = {};
        rows = {};
        shape.traits = 0;
        shape.changes.clear();
        clock = {};
        end = {};
    }
    void go_on_with(const PartialTransaction& later) {
        rows += later.rows;
        shape.traits |= later.shape.traits;
        for (const std::uint32_t change : later.shape.changes)
            shape.add(change);
        clock.go_on_with(later.clock);
        end = std::max(end, later.end);
    }
};

/// What the workers of one Indexer share.
struct IndexTarget {
    TransactionIndex& index;
    Indexer::Warn warn;
    /// The address that position 0 of the log being read would have. It may wrap around.
    EventAddress base{};
    /// The transaction that the blocks delivered so far leave open.
    PartialTransaction carried;
};

class IndexWorker : public DecodeWorker {
public:
    explicit IndexWorker(IndexTarget& target) : target_(target) {}

    void start_block(const Block& block, const binlog::Decoder::State& state) override {
        start(block.file, state);
    }
    void start(std::string_view log_name, const binlog::Decoder::State& state) {
        if (log_name != log_name_) {
            table_numbers_.clear(); // Each log maps its tables anew, and these would keep the old ones alive.
            log_name_ = log_name;
        }
        state_ = &state;
        continues_ = state.boundaries.inside();
        open_.clear();
        head_.reset();
        finished_.clear();
        formats_.clear();
        warnings_.clear();
    }

    void on_begin(const binlog::Transaction& transaction) override {
        binlog::TransactionId origin = transaction.gtid.id;
        open_.clear();
        open_.record = {.address = target_.base + transaction.position,
                        .time = transaction.time,
                        .gtid_number = take_number(origin)};
        if (!author_ || author_->server_id != transaction.server_id || author_->origin != origin) {
            author_ = {std::move(origin), transaction.server_id};
            open_.shape.author = target_.index.author_number(*author_);
        }
    }

    void on_event(const binlog::Event& event) override {
        open_.clock.see(event);
        if (event.inside_payload)
            return;
        const EventAddress address = target_.base + event.position;
        open_.end = address + event.bytes.size();
        using enum binlog::EventType;
        const binlog::EventType type = event.type();
        if (type == TransactionPayload || (type >= CompressedQuery && type <= CompressedDeleteRows)) {
            open_.shape.traits |= trait::compressed;
        } else if (type == FormatDescription) {
            // A relay log changes its format even within a transaction.
            formats_.emplace_back(
                address, std::make_shared<const LogFormat>(*state_->format, std::string(event.bytes)));
        } else if (type == Incident) {
            warnings_.push_back(
                fmt::format("{}, offset {}: the server says that changes are missing from its log here ({})",
                            log_name_, event.position, binlog::parse_incident(event)));
        }
    }

    void on_rows(const binlog::Transaction&, const binlog::RowsEvent& rows) override {
        open_.rows.add(rows.action, binlog::count_rows(rows));
        open_.shape.add(PackedShape::change(table_number(*rows.shared_table), rows.action));
    }

    void on_statement(const binlog::Transaction&, const binlog::Statement& statement) override {
        open_.shape.traits |= trait_of(statement.query.kind);
        open_.clock.see(statement);
    }

    void on_end(const binlog::Transaction& transaction, binlog::Outcome outcome, std::uint64_t) override {
        open_.shape.traits |= trait_of(outcome);
        if (std::exchange(continues_, false))
            head_.emplace(open_, transaction);
        else
            finished_.push_back(finish(open_, transaction));
    }

    void deliver(bool) override {
        for (auto& [address, format] : formats_)
            target_.index.add_format(address, std::move(format));
        std::ranges::for_each(warnings_, std::cref(target_.warn));
        PartialTransaction& carried = target_.carried;
        if (head_) {
            carried.go_on_with(head_->first);
            finished_.insert(finished_.begin(), finish(carried, head_->second));
        }
        if (continues_)
            carried.go_on_with(open_);
        else
            carried = open_;
        target_.index.append(finished_);
    }

private:
    struct KnownShape {
        std::uint64_t hash = 0;
        std::uint32_t number = 0;
    };

    TransactionRecord finish(const PartialTransaction& whole, const binlog::Transaction& transaction) {
        TransactionRecord record = whole.record;
        record.seconds = std::min(whole.clock.seconds(transaction), TransactionRecord::max_seconds) &
                         TransactionRecord::max_seconds;
        record.size = (whole.end - record.address) & TransactionRecord::max_size;
        record.inserted = saturated(whole.rows.inserted);
        record.updated = saturated(whole.rows.updated);
        record.deleted = saturated(whole.rows.deleted);
        record.shape = shape_number(whole.shape);
        return record;
    }

    std::uint32_t table_number(const std::shared_ptr<const binlog::Table>& table) {
        constexpr std::size_t max_remembered = 4096;
        if (const auto known = table_numbers_.find(table); known != table_numbers_.end())
            return known->second;
        if (table_numbers_.size() == max_remembered)
            table_numbers_.clear();
        return table_numbers_[table] = target_.index.table_number({table->schema, table->name});
    }

    /// A shape that has been pushed out of `shapes_` is stored once more, which costs less than to know all.
    std::uint32_t shape_number(const PackedShape& shape) {
        const std::uint64_t hash = shape.hash();
        KnownShape& known = shapes_[hash % shapes_.size()];
        if (known.hash != hash)
            known = {hash, target_.index.add_shape(shape)};
        return known.number;
    }

    IndexTarget& target_;
    std::string log_name_;
    const binlog::Decoder::State* state_ = nullptr;

    PartialTransaction open_;
    bool continues_ = false; ///< `open_` began in an earlier block.
    /// The end of such a transaction.
    std::optional<std::pair<PartialTransaction, binlog::Transaction>> head_;
    std::vector<TransactionRecord> finished_;
    std::vector<std::pair<EventAddress, std::shared_ptr<const LogFormat>>> formats_;
    std::vector<std::string> warnings_;

    std::optional<Author> author_; ///< That of `open_.shape`.
    std::unordered_map<std::shared_ptr<const binlog::Table>, std::uint32_t> table_numbers_;
    std::array<KnownShape, 1 << 16> shapes_;
};

class BlocksOf : public EventSource {
public:
    explicit BlocksOf(std::function<bool(Block&)> next) : next_(std::move(next)) {}

    bool read(Block& block, const std::stop_token&) override { return next_(block); }

private:
    std::function<bool(Block&)> next_;
};

} // namespace

class Indexer::Parts {
public:
    Parts(TransactionIndex& index, Warn warn) : target{index, std::move(warn)} {
        workers.emplace_back(target);
    }

    /// Gives `run` its addresses.
    void place(const binlog::EventRun& run, const std::filesystem::path& path, std::uint64_t offset) {
        if (path.native() != extent_.path.native() || run.file != extent_.log_name ||
            offset != extent_.offset_of(next_address_) ||
            run.position != extent_.position_of(next_address_)) {
            extent_ = {next_address_, path, offset, std::string(run.file), run.position};
            target.index.add_extent(extent_);
            target.base = next_address_ - run.position;
        }
        next_address_ += run.bytes.size();
    }

    IndexTarget target;
    std::list<IndexWorker> workers;
    binlog::Decoder decoder;

private:
    Extent extent_;
    EventAddress next_address_{};
};

Indexer::Indexer(TransactionIndex& index, Warn warn)
    : parts_(std::make_unique<Parts>(index, std::move(warn))) {}

Indexer::~Indexer() = default;

void Indexer::add(const binlog::EventRun& run, const std::filesystem::path& path, std::uint64_t offset) {
    parts_->place(run, path, offset);
    IndexWorker& worker = parts_->workers.front();
    worker.start(run.file, parts_->decoder.state());
    try {
        parts_->decoder.decode(run, worker);
    } catch (const Error&) {
        worker.deliver(false);
        throw;
    }
    worker.deliver(true);
}

void Indexer::add(const LogFile& file, std::uint64_t position,
                  const std::function<void(const Block&)>& on_read, const std::stop_token& stop) {
    const std::size_t worker_count =
        file.compressed() || file.size() > position + 2 * block_size ? useful_worker_count() : 1;
    while (parts_->workers.size() < worker_count)
        parts_->workers.emplace_back(parts_->target);
    std::vector<DecodeWorker*> workers;
    for (IndexWorker& worker : parts_->workers)
        workers.push_back(&worker);
    workers.resize(worker_count);

    BlocksOf source([&](Block& block) {
        if (stop.stop_requested() || !file.read(position, block))
            return false;
        parts_->place(block.run(), file.path(), position);
        position += block.bytes.size();
        on_read(block);
        return true;
    });
    parts_->decoder.set_state(decode_on_in_parallel(parts_->decoder.state(), source, nullptr, workers, {}));
}

const binlog::Transaction* Indexer::unfinished() const {
    const binlog::Decoder::State& state = parts_->decoder.state();
    return state.boundaries.inside() ? &state.transaction : nullptr;
}

void Indexer::start_afresh() {
    parts_->decoder.set_state({});
}

} // namespace relaylens::log
