#include "models/log/pipeline/change_writer.h"

#include "models/log/pipeline/block_pipeline.h"

#include <list>

namespace relaylens::log {
namespace {

using binlog::EventType;

class WritingWorker : public DecodeWorker {
public:
    WritingWorker(ChangeWriter& writer, const WriteBytes& output)
        : writer_(writer), out_(capacity, [this, &output](std::string_view text) {
              if (wait_for_turn)
                  wait_for_turn();
              output(text);
          }) {}

    void start_block(const Block& block, const binlog::Decoder::State& state) override {
        file_ = block.file;
        state_ = &state;
        inside_ = state.boundaries.inside();
    }

    void on_begin(const binlog::Transaction& transaction) override {
        inside_ = true;
        writer_.begin(out_, transaction);
        out_.end_record();
    }

    void on_event(const binlog::Event& event) override {
        switch (event.type()) {
        case EventType::Query:
            writer_.connection(out_, state_->transaction, binlog::Cursor(event.body).u32());
            break;
        case EventType::Xid:
        case EventType::TableMap:
        case EventType::Gtid:
        case EventType::WriteRows:
        case EventType::UpdateRows:
        case EventType::DeleteRows: return;
        case EventType::RowsQuery:
        case EventType::AnnotateRows:
            writer_.rows_query(out_, state_->transaction, binlog::parse_rows_query(event));
            break;
        default:
            if (is_unusual(event.type()))
                writer_.unusual_event(out_, inside_ ? &state_->transaction : nullptr, file_, event);
        }
        out_.end_record();
    }

    void on_rows(const binlog::Transaction& transaction, const binlog::RowsEvent& event) override {
        rows_.start(event);
        while (const binlog::Row* row = rows_.next()) {
            writer_.row(out_, transaction, event, *row);
            out_.end_record();
        }
    }

    void on_statement(const binlog::Transaction& transaction, const binlog::Statement& statement) override {
        writer_.statement(out_, transaction, statement);
        out_.end_record();
    }

    void on_end(const binlog::Transaction& transaction, binlog::Outcome outcome, std::uint64_t) override {
        inside_ = false;
        writer_.end(out_, transaction, outcome);
        out_.end_record();
    }

    void deliver(bool whole) override {
        if (!whole)
            out_.drop_unfinished_record();
        out_.flush();
    }

    void finish() {
        writer_.finish(out_);
        out_.flush();
    }

private:
    /// A worker whose text outgrows this stands still until its turn.
    static constexpr std::size_t capacity = 16 * block_size;

    static bool is_unusual(EventType type) {
        return type == EventType::Incident || type == EventType::BeginLoadQuery ||
               type == EventType::AppendBlock || !is_known(type);
    }

    ChangeWriter& writer_;
    TextBuffer out_;
    binlog::RowReader rows_;
    std::string_view file_;
    const binlog::Decoder::State* state_ = nullptr;
    bool inside_ = false;
};

} // namespace

std::optional<binlog::Transaction> write_changes(EventSource& source, binlog::DefinitionSource* definitions,
                                                 ChangeWriter& writer, const WriteBytes& output,
                                                 const std::stop_token& stop) {
    std::vector<std::unique_ptr<ChangeWriter>> clones;
    std::list<WritingWorker> writing;
    std::vector<DecodeWorker*> workers{&writing.emplace_back(writer, output)};
    while (workers.size() < useful_worker_count() && clones.emplace_back(writer.clone()))
        workers.push_back(&writing.emplace_back(*clones.back(), output));
    auto unfinished = decode_in_parallel(source, definitions, workers, stop);
    writing.front().finish();
    return unfinished;
}

} // namespace relaylens::log
