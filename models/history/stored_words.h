#pragma once

#include "models/topology/snapshot.h"

// Enumerations are stored as words, so that the tables read well and outlive a change of the enumerations.
namespace relaylens::history {

std::string word_for(replication::Contact contact);

replication::Contact contact_named(std::string_view word);
replication::Health health_named(std::string_view word);
replication::ThreadState thread_state_named(std::string_view word);
replication::Severity severity_named(std::string_view word);

} // namespace relaylens::history
