#pragma once

#include "models/log/event_source.h"
#include "models/mysql/connection_options.h"

#include <filesystem>
#include <functional>

namespace relaylens::schema {

/// Showing that a definition still held can take a search of all later binlog. Past this, it is not used.
constexpr std::uint64_t max_alter_search_bytes = std::uint64_t{4} << 30;

struct SchemaRequest {
    mysql::ConnectionOptions server;
    /// Where the transactions come from, if not from `server`. It is searched for later ALTERs too.
    std::vector<std::filesystem::path> log_files;
    std::optional<mysql::ConnectionOptions> log_server;
    /// Whether to use any definition that fits its table map, with no search.
    bool trusted = false;
    /// Gets the bytes searched so far, on the thread that called `find`.
    std::function<void(std::uint64_t)> on_search;

    bool reads_own_log() const { return log_files.empty() && !log_server; }
};

/// Table definitions from a server. It gives none that a later ALTER, RENAME or DROP has outdated, and none
/// where that cannot be ruled out. It connects at the first call, and again after a lost connection.
/// Any thread but the window's may call it.
class ServerSchema : public binlog::DefinitionSource {
public:
    /// `stop` interrupts all calls, which then throw Cancelled.
    ServerSchema(SchemaRequest request, std::stop_token stop);
    ~ServerSchema() override;

    /// Throws ServerError if the server cannot be asked.
    void connect();

    /// A server that fails to answer is the answer's transient problem.
    Answer find(const binlog::Table& table, const binlog::Transaction& transaction) override;

    const mysql::ConnectionOptions& server() const;

private:
    class Lookup;
    std::unique_ptr<Lookup> lookup_;
};

} // namespace relaylens::schema
