#pragma once

#include "models/log/event_source.h"

#include <functional>
#include <span>

namespace relaylens::log {

/// Visits some of a log's blocks, on a thread of its own, and delivers what it made of them in log order.
/// The alignment keeps neighbouring workers out of each other's cache lines.
class alignas(128) DecodeWorker : public binlog::Visitor {
public:
    /// `state` is what the blocks before this one have left.
    virtual void start_block(const Block&, const binlog::Decoder::State&) {}
    /// Called in turn. If the block is not `whole`, visiting ended at a fault, and no other block follows.
    virtual void deliver(bool whole) = 0;

    /// Set while decoding. Returns once all earlier blocks are delivered, so that a worker can deliver early.
    std::function<void()> wait_for_turn;
};

/// How many workers are worth having on this machine.
std::size_t useful_worker_count();

/// Decodes all of `source`, the workers taking blocks in turn. At a fault, what came before it is delivered,
/// and then the Error is thrown. Returns the transaction that a log still being written leaves unfinished, if
/// any.
std::optional<binlog::Transaction> decode_in_parallel(EventSource& source,
                                                      binlog::DefinitionSource* definitions,
                                                      std::span<DecodeWorker* const> workers,
                                                      const std::stop_token& stop);
/// The same for a source that goes on from `state`. Returns the state that it leaves.
binlog::Decoder::State decode_on_in_parallel(const binlog::Decoder::State& state, EventSource& source,
                                             binlog::DefinitionSource* definitions,
                                             std::span<DecodeWorker* const> workers,
                                             const std::stop_token& stop);

} // namespace relaylens::log
