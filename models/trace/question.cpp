#include "models/trace/question.h"

#include "models/findings/catalogue.h"

#include <algorithm>

namespace relaylens::trace {

namespace fact = replication::fact;
using replication::Channel;
using replication::Server;

std::optional<Question> question_about(const replication::Finding& finding) {
    using enum Question::Kind;
    for (const auto& [code, kind] : {std::pair{fact::ReplicaLagging::code, Behind},
                                     {fact::ReceiverStalled::code, Behind},
                                     {fact::ApplierError::code, Stopped},
                                     {fact::ErrantTransactions::code, Errant}}) {
        if (finding.code == code)
            return Question{kind, finding.server, finding.channel};
    }
    return std::nullopt;
}

std::optional<Question> question_about(const Server& server) {
    const auto worst = std::ranges::max_element(server.channels, {}, &Channel::health);
    if (worst == server.channels.end() || worst->health < replication::Health::Lagging)
        return std::nullopt;
    return question_about(server, *worst);
}

Question question_about(const Server& server, const Channel& channel) {
    const bool failed = channel.status.applier == replication::ThreadState::Error;
    return {failed ? Question::Kind::Stopped : Question::Kind::Behind, server.key, channel.status.name};
}

const Channel* channel_named(const Server& server, std::string_view name) {
    const auto found = std::ranges::find_if(
        server.channels, [&](const Channel& channel) { return channel.status.name == name; });
    return found == server.channels.end() ? nullptr : &*found;
}

} // namespace relaylens::trace
