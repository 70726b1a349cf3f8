#pragma once

#include "models/topology/snapshot.h"

namespace relaylens::trace {

/// What a user wants to know about one replica.
struct Question {
    enum class Kind { Behind, Stopped, Errant, Workers };

    Kind kind = Kind::Behind;
    replication::ServerKey server{};
    std::string channel;
    std::string transaction; ///< Of several errant ones, that to show first.

    bool operator==(const Question&) const = default;
};

/// The one that a finding raises, if any.
std::optional<Question> question_about(const replication::Finding& finding);
/// That about its worst channel. Empty if it is no replica, or if all keep up.
std::optional<Question> question_about(const replication::Server& server);
/// Why it stopped if its applier has failed, and else why it is behind.
Question question_about(const replication::Server& server, const replication::Channel& channel);

/// Null if the server has none of that name.
const replication::Channel* channel_named(const replication::Server& server, std::string_view name);

} // namespace relaylens::trace
