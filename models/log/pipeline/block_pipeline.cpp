#include "models/log/pipeline/block_pipeline.h"

#include "models/log/files/log_file.h"

#include <fmt/format.h>

#include <condition_variable>
#include <mutex>
#include <thread>

namespace relaylens::log {
namespace {

/// A worker reads a block and skims it for the next worker, alone; decodes it, beside the others; and
/// delivers it, in turn. So a block stays in one core's cache all the way.
class Pipeline {
public:
    Pipeline(const binlog::Decoder::State& state, EventSource& source, binlog::DefinitionSource* definitions,
             bool parallel)
        : source_(source), definitions_(definitions), parallel_(parallel), skimmer_(definitions) {
        skimmer_.set_state(state);
    }

    void cancel() {
        abort_.request_stop();
        const std::scoped_lock lock(turn_mutex_);
        turn_changed_.notify_all();
    }

    void work(DecodeWorker& worker) {
        binlog::Decoder own_decoder(definitions_);
        Job job{parallel_ ? own_decoder : skimmer_};
        worker.wait_for_turn = [&] { wait_for_turn(job.number); };
        try {
            while (take(job))
                process(job, worker);
        } catch (...) {
            if (const std::scoped_lock lock(turn_mutex_); !failure_)
                failure_ = std::current_exception();
            cancel();
        }
        worker.wait_for_turn = nullptr;
    }

    /// After all work has ended.
    binlog::Decoder::State result() const {
        if (failure_)
            std::rethrow_exception(failure_);
        if (skimmer_.state().boundaries.inside() && !source_.may_continue())
            throw_cut_transaction();
        return skimmer_.state();
    }

private:
    struct Job {
        binlog::Decoder& decoder;
        Block block;
        std::uint64_t number = 0;
        std::exception_ptr fault; ///< What comes after the block, or within it.
        std::unique_lock<std::mutex> reading;
    };

    bool take(Job& job) {
        // While an event this large is in memory, no other block is read.
        constexpr std::uint64_t large_event = 4 << 20;
        std::unique_lock reading(read_mutex_);
        if (abort_.stop_requested())
            throw Cancelled();
        if (ended_)
            return false;
        job.number = next_number_++;
        bool decodable = false;
        try {
            ended_ = !source_.read(job.block, abort_.get_token());
            if (ended_)
                return false;
            require_whole_last_file(job.block);
            file_ = job.block.file;
            end_position_ = job.block.position + job.block.bytes.size();
            decodable = true;
            if (!parallel_)
                return true;
            job.decoder.set_state(skimmer_.state());
            if (skimmer_.skim(job.block.run()) > large_event)
                job.reading = std::move(reading);
        } catch (...) {
            ended_ = true;
            job.fault = std::current_exception();
            if (!decodable)
                job.block.bytes.clear();
        }
        return true;
    }

    void process(Job& job, DecodeWorker& worker) {
        const auto reading = std::move(job.reading);
        try {
            worker.start_block(job.block, job.decoder.state());
            job.decoder.decode(job.block.run(), worker);
        } catch (const Cancelled&) {
            throw;
        } catch (...) {
            job.fault = std::current_exception();
        }
        job.block.bytes.clear();
        wait_for_turn(job.number);
        worker.deliver(!job.fault);
        if (job.fault)
            std::rethrow_exception(job.fault);
        {
            const std::scoped_lock lock(turn_mutex_);
            ++turn_;
        }
        turn_changed_.notify_all();
    }

    void wait_for_turn(std::uint64_t number) {
        std::unique_lock lock(turn_mutex_);
        turn_changed_.wait(lock, [&] { return turn_ == number || abort_.stop_requested(); });
        if (turn_ != number)
            throw Cancelled();
    }

    /// Only a relay log carries a transaction over to its next file, and only a crash leaves one unfinished.
    void require_whole_last_file(const Block& next) const {
        const auto& state = skimmer_.state();
        if (!file_.empty() && next.position == LogFile::first_position && state.boundaries.inside() &&
            !state.format->in_use &&
            (binlog::Event{next.bytes.view()}.flags() & binlog::event_flag::relay_log) == 0)
            throw_cut_transaction();
    }

    [[noreturn]] void throw_cut_transaction() const {
        throw binlog::LogFault(
            file_, end_position_,
            fmt::format("the file is cut off within the transaction that starts at offset {}",
                        skimmer_.state().transaction.position));
    }

    EventSource& source_;
    binlog::DefinitionSource* definitions_;
    bool parallel_;
    std::stop_source abort_;

    std::mutex read_mutex_;
    binlog::Decoder skimmer_; ///< Has seen every block read. A lone worker decodes with it instead.
    std::uint64_t next_number_ = 0;
    bool ended_ = false;
    std::string file_;
    std::uint64_t end_position_ = 0;

    std::mutex turn_mutex_;
    std::condition_variable turn_changed_;
    std::uint64_t turn_ = 0;
    std::exception_ptr failure_;
};

} // namespace

std::size_t useful_worker_count() {
    // Beyond this, reading and skimming set the pace.
    constexpr unsigned max_workers = 4;
    return std::clamp(std::thread::hardware_concurrency(), 1U, max_workers);
}

std::optional<binlog::Transaction> decode_in_parallel(EventSource& source,
                                                      binlog::DefinitionSource* definitions,
                                                      std::span<DecodeWorker* const> workers,
                                                      const std::stop_token& stop) {
    const binlog::Decoder::State state = decode_on_in_parallel({}, source, definitions, workers, stop);
    return state.boundaries.inside() ? std::optional(state.transaction) : std::nullopt;
}

binlog::Decoder::State decode_on_in_parallel(const binlog::Decoder::State& state, EventSource& source,
                                             binlog::DefinitionSource* definitions,
                                             std::span<DecodeWorker* const> workers,
                                             const std::stop_token& stop) {
    Pipeline pipeline(state, source, definitions, workers.size() > 1);
    {
        const std::stop_callback on_stop(stop, [&] { pipeline.cancel(); });
        std::vector<std::jthread> threads;
        for (DecodeWorker* worker : workers.subspan(1))
            threads.emplace_back([&pipeline, worker] { pipeline.work(*worker); });
        pipeline.work(*workers[0]);
    }
    return pipeline.result();
}

} // namespace relaylens::log
