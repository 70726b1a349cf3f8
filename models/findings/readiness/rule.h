#pragma once

#include "models/findings/checks.h"
#include "models/topology/graph.h"
#include "models/topology/variables.h"

// A rule is a pure function that holds one setting of a server, or of a channel, against what is wanted.
namespace relaylens::readiness {

namespace code = replication::code;
namespace fact = replication::fact;
namespace step = replication::step;
using replication::Channel;
using replication::Check;
using replication::CheckResult;
using replication::Code;
using replication::Graph;
using replication::RepairSteps;
using replication::Server;
using replication::ServerSettings;
using replication::ServerStatus;
using replication::Snapshot;
using replication::Threads;

/// A server that answers.
struct Subject {
    const Server& server;
    const Graph& graph;
    const Channel* channel = nullptr; ///< For a rule about channels.
    const ServerStatus& status = *server.status;
    const ServerSettings& settings = *status.settings;

    /// The channel's source; null unless it answers.
    const Server* source() const;
    bool is_replica() const { return !status.channels.empty(); }
};

struct Reading {
    std::string setting; ///< Its name, or a phrase that can begin a sentence.
    std::string found;
    std::string wanted;
    std::optional<bool> met; ///< Empty if that cannot be told.
    RepairSteps repair;
    std::string caveat; ///< A sentence about the repair, or about why there is none.
};

struct Rule {
    enum class Of { Server, Channel };
    /// Without this it gives no advice, so that one fault gives one piece of it.
    enum class Needs { Nothing, Binlog, Gtids };

    Code code;
    Of of = Of::Server;
    /// Empty where the rule does not apply.
    std::optional<Reading> (*read)(const Subject&) = nullptr;
    std::string_view why;
    Needs needs = Needs::Nothing;
};

inline RepairSteps statements(std::string text) {
    return {step::Sql{std::move(text)}};
}

inline RepairSteps remark(std::string text) {
    return {step::Remark{std::move(text)}};
}

/// Those about what a server logs, and those about how it replicates.
std::span<const Rule> binlog_rules();
std::span<const Rule> replica_rules();
const Rule& rule_named(Code code);

/// A line about the server that has yet to get its result and its words.
Check line_about(const Server& server, Code code, const Channel* channel = nullptr);
Check with_repair(Check line, RepairSteps repair);

enum class Passing { Listed, Omitted };
/// Adds a line for the server, or for each of its channels. One that is not met gets the result `unmet`.
void apply_rule(const Rule& rule, const Server& server, const Graph& graph, CheckResult unmet,
                std::vector<Check>& lines, Passing passing = Passing::Listed);

/// The line for a privilege that our account lacks on an answering server. Empty if it has it.
std::optional<Check> grant_line(const Server& server, replication::Privilege privilege, std::string wanted,
                                std::string summary, std::string why);
/// The line for a server whose settings or channels cannot be read. Empty if they can.
std::optional<Check> unread(const Server& server);
/// The line for an answering server that seems to stand alone, but may not list its replicas.
std::optional<Check> replicas_unknown(const Server& server, const Graph& graph);

/// As in "binlog_do_db=shop".
std::vector<std::string> binlog_filters(const ServerSettings& settings);
/// One that no known server has.
std::string free_server_id(const Subject& subject);
/// Whether the server can encrypt a connection.
bool offers_tls(const ServerStatus& status);

} // namespace relaylens::readiness
