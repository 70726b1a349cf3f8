#pragma once

#include "models/mysql/connection_options.h"

#include <functional>

// A few refused logins can lock an account or get this machine blocked. So the whole process tries one only
// once, until the user acts.
namespace relaylens::mysql {

/// Calls `log_in`, or throws again the refusal that `options` have met. Logins that are not known to work
/// take turns, so that several threads do not each count against the account.
void unless_refused(const ConnectionOptions& options, const std::stop_token& stop,
                    const std::function<void()>& log_in);

/// Allows another try for that user on that server. Call it only when the user asks for one.
void forget_refusal(const ConnectionOptions& options);

} // namespace relaylens::mysql
