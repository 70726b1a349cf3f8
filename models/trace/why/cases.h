#pragma once

#include "models/base/error.h"
#include "models/findings/catalogue.h"
#include "models/log/pipeline/change_writer.h"
#include "models/report/words/words.h"
#include "models/trace/excerpt/fetch.h"
#include "models/trace/why/answer.h"

// The two halves of each kind of answer. The first needs a server with a status and, unless it is about
// errant transactions, its channel. The second needs a lead, and may throw an Error: what it has added by
// then stays.
namespace relaylens::trace {

namespace aim = replication::aim;
namespace step = replication::step;

/// A repair that is one guarded script, for `server`.
inline Repair script_repair(replication::Aim purpose, const replication::Server& server, std::string script) {
    return {{step::Sql{std::move(script)}}, server.status, std::move(purpose), server.key};
}

/// "Why did reports stop?"
std::string wording_of(const Question& question, const Inquiry& inquiry);

void begin_behind(const Inquiry& inquiry, Answer& answer);
void finish_behind(const Inquiry& inquiry, Answer& answer, const std::stop_token& stop);

/// A recorder cuts errors short, as they quote rows. For its present moment, this has what the replica
/// says now; any other inquiry comes back as it is. Throws Error.
Inquiry at_first_hand(const Inquiry& inquiry, const std::stop_token& stop);
void begin_stopped(const Inquiry& inquiry, Answer& answer);
void finish_stopped(const Inquiry& inquiry, Answer& answer, const std::stop_token& stop);

void begin_errant(const Inquiry& inquiry, Answer& answer);
void finish_errant(const Inquiry& inquiry, Answer& answer, const std::stop_token& stop);

/// The first of the server's errant transactions that its binlog still holds. `also` gets their changes.
std::vector<Excerpt> fetch_errant(Fetcher& fetcher, const replication::Server& server,
                                  log::ChangeWriter* also = nullptr);

/// Where to read a GTID or FILE:POS that the channel's source has sent. If no server is known to keep it,
/// that is the source, which can say why. Empty if the channel has no source.
std::optional<TransactionLink> lead_to(const std::string& place, const Inquiry& inquiry);

} // namespace relaylens::trace
