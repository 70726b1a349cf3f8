#pragma once

#include "models/mysql/connection.h"
#include "models/readiness/cdc_account.h"

namespace relaylens::mysql {

/// The grants of the accounts that `name` stands for. It takes SELECT on the schema mysql, unless the account
/// is the connection's own. Throws as Connection's calls do.
std::vector<readiness::AccountGrants> read_grants(Connection& connection, const readiness::AccountName& name);

} // namespace relaylens::mysql
