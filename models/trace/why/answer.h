#pragma once

#include "models/findings/repair.h"
#include "models/trace/excerpt/excerpt.h"
#include "models/trace/logins.h"
#include "models/trace/question.h"
#include "models/trace/reach/transaction_link.h"

namespace relaylens::trace {

using replication::Repair;

/// A question, and what there is to answer it with.
struct Inquiry {
    Question question;
    std::shared_ptr<const replication::Snapshot> moment; ///< What is asked about.
    std::shared_ptr<const replication::Snapshot> live;   ///< The same, unless that is in the past.
    Logins logins;                                       ///< Any thread may call it.

    bool is_past() const { return moment != live; }
    /// Null if the moment has none such.
    const replication::Server* server() const { return moment->find(question.server); }
    const replication::Channel* channel() const;
    /// Throws an Error that says what to do if there is none.
    mysql::ConnectionOptions login_of(replication::ServerKey server) const;
    std::string name_of(replication::ServerKey server) const;
};

struct Answer {
    std::string question; ///< "Why did reports stop?"
    std::string sentence;
    std::optional<replication::Severity> severity; ///< Empty if nothing is wrong.
    std::vector<std::string> evidence;
    /// Where to ask next, with the words for the link.
    std::vector<std::pair<std::string, Question>> further;
    std::vector<Repair> repairs; ///< Safest first.
    bool workers_matter = false; ///< Whether the number of workers may bear on it.

    std::string caption;                 ///< "Failing transaction". Empty if none is involved.
    std::optional<TransactionLink> lead; ///< Where to read it.
    std::vector<Excerpt> transactions;
    std::size_t first_change = 0; ///< The one to open at, counted over all transactions.
    std::string problem;          ///< Why there are no transactions.
};

/// Whether the same question has a new answer `now`. That lag has ended is none, as its cause is still worth
/// reading, unless it leaves a needless KILL on show.
bool outdates(const Inquiry& now, const Inquiry& answered);

/// What the snapshot alone tells, at once.
Answer first_answer(const Inquiry& inquiry);
/// With the transactions, fetched from the servers. It blocks, and throws only Cancelled.
Answer full_answer(const Inquiry& asked, const std::stop_token& stop);

} // namespace relaylens::trace
