#pragma once

#include "models/mysql/result.h"
#include "models/topology/server_status.h"

// Reads the answers to the statements of poll_statements.cpp, whichever dialect they are in.
namespace relaylens::mysql {

using replication::ServerSettings;
using replication::ServerStatus;

/// A session that reads the binlog.
struct DumpThread {
    std::string user;
    std::string host;
    std::optional<gtid::Uuid> uuid; ///< That of a replica, where performance_schema tells it.
};

/// What a poll fills in. All but the status carries over to the next poll.
struct Answers {
    ServerStatus status;
    std::shared_ptr<const ServerSettings> settings;
    std::string user; ///< Ours, as the process list shows it.
    bool performance_schema = false;
    std::string semisync_word; ///< "source" or "master" if semi-sync is enabled, as its plugin spells it.
    bool semisync_replica = false;
    std::vector<DumpThread> dump_threads;
    bool dump_threads_name_replicas = false;
};

void read_account(const Result& result, Answers& answers);
void read_uptime(const Result& result, Answers& answers);
void read_variables(const Result& result, Answers& answers);
void read_binlog_list(const Result& result, Answers& answers);
void read_progress(const Result& result, Answers& answers);
void read_anonymous_transactions(const Result& result, Answers& answers);
void read_binlog_end(const Result& result, Answers& answers);
void read_channels(const Result& result, Answers& answers);
void read_workers(const Result& result, Answers& answers);
void read_assigning_channels(const Result& result, Answers& answers);
void read_commits(const Result& result, Answers& answers);
void read_last_queued(const Result& result, Answers& answers);
void read_dump_threads(const Result& result, Answers& answers);
void read_process_list(const Result& result, Answers& answers);
void read_replica_list(const Result& result, Answers& answers);
void read_semisync_enabled(const Result& result, Answers& answers);
void read_semisync_status(const Result& result, Answers& answers);
void read_group_members(const Result& result, Answers& answers);

/// Completes the listed replicas with what the dump threads tell, and adds the readers that are not listed.
void merge_dump_threads(Answers& answers);

} // namespace relaylens::mysql
