#pragma once

#include "models/topology/snapshot.h"
#include "models/topology/variables.h"

// The changes that checklists ask for, as each version of a server spells them.
namespace relaylens::readiness {

using replication::ChannelStatus;
using replication::ServerSettings;
using replication::ServerStatus;

/// What to do on one server. It is shown, and never run.
struct Repair {
    std::string sql;
    std::string my_cnf;
    bool needs_restart = false;

    /// This one, then `next`.
    Repair operator+(const Repair& next) const;
};

/// Changes a variable now and for good: with SET PERSIST where there is one, and with a line for the option
/// file, since a server can be told to ignore what was persisted.
Repair set_variable(const ServerSettings& settings, std::string_view variable, std::string_view value);
/// For a variable that is read only when the server starts.
Repair set_at_restart(const ServerSettings& settings, std::string_view variable, std::string_view value);

/// Stops the appliers that run, makes the change and starts them again.
Repair with_appliers_stopped(const ServerStatus& status, const Repair& change);
/// Likewise for the receiver, or for both threads, of one channel.
Repair with_receiver_stopped(const ServerStatus& status, const ChannelStatus& channel, const Repair& change);
Repair with_channel_stopped(const ServerStatus& status, const ChannelStatus& channel, const Repair& change);

/// Turns on the channel's auto-positioning or TLS. It has to be stopped.
Repair use_auto_position(const ServerStatus& status, const ChannelStatus& channel);
Repair use_tls(const ServerStatus& status, const ChannelStatus& channel);

/// Return once the server has applied that much.
Repair wait_for(const gtid::GtidSet& gtids);
Repair wait_for(const ServerSettings& settings, const ChannelStatus& channel,
                const replication::LogPosition& position);

/// A line of SQL that does nothing, whatever `text` holds.
Repair remark(std::string_view text);

} // namespace relaylens::readiness
