#pragma once

#include "models/findings/readiness/cdc_account.h"
#include "models/monitor/find_definition.h"

#include <functional>
#include <stop_token>

namespace relaylens::monitor {

using Definitions = std::map<replication::ServerKey, ServerDefinition>;

/// Those of the servers that answer. To dial one that has refused our login could lock the account.
Definitions answering_definitions(const replication::Snapshot& snapshot, const FindDefinition& find);

/// Asks each server on a connection of its own, several at a time. Throws only Cancelled.
readiness::CdcGrants read_cdc_grants(const Definitions& servers, const readiness::AccountName& account,
                                     const std::stop_token& stop);

} // namespace relaylens::monitor
