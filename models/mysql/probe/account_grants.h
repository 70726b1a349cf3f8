#pragma once

#include "models/findings/readiness/cdc_account.h"
#include "models/mysql/connection.h"

namespace relaylens::mysql {

/// The grants of the accounts that `name` stands for. It takes SELECT on the schema mysql, unless the account
/// is the connection's own. Throws as Connection's calls do.
std::vector<readiness::AccountGrants> read_grants(Connection& connection, const readiness::AccountName& name);

} // namespace relaylens::mysql
