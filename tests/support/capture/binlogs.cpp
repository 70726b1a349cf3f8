#include "tests/support/capture/binlogs.h"

#include "models/base/text.h"
#include "tests/support/wait_until.h"

#include <fmt/format.h>

namespace relaylens::test {

std::vector<PrintedTransaction> print_transactions(const demo::Server& server,
                                                   const std::vector<std::filesystem::path>& files) {
    if (files.empty())
        return {};
    std::vector<std::string> arguments{"--verify-binlog-checksum", "--base64-output=decode-rows"};
    // Else it refuses files of which the first begins in mid-log.
    if (server.flavour() == demo::Flavour::Mariadb)
        arguments.emplace_back("--skip-gtid-strict-mode");
    arguments.append_range(files);
    const ProcessResult printed = run_process(server.client("mysqlbinlog", arguments));
    if (printed.status != 0 || printed.errors.contains("ERROR"))
        throw Error("mysqlbinlog says: " + printed.errors);

    std::vector<PrintedTransaction> transactions;
    std::size_t files_begun = 0;
    std::string events;
    for (const std::string_view line : split(printed.output, '\n')) {
        const std::size_t tab = line.find('\t');
        if (!line.starts_with('#') || !line.contains(" end_log_pos ") || tab == std::string_view::npos)
            continue;
        const std::string_view what = line.substr(tab + 1);
        if (what.starts_with("Start: binlog"))
            ++files_begun;
        const bool opens = what.starts_with("GTID") || what.starts_with("Anonymous_GTID");
        if (opens || what.starts_with("Start: binlog"))
            events.clear();
        if (!opens && events.empty())
            continue;
        events.append(line.substr(0, tab)) += '\n';
        if (what.starts_with("Xid"))
            transactions.push_back({files_begun - 1, std::exchange(events, {})});
    }
    return transactions;
}

std::vector<PrintedTransaction> print_transactions(const demo::Server& server, const log::LogCopy& copy) {
    std::vector<std::filesystem::path> files;
    for (const log::Segment& segment : copy.segments())
        files.push_back(segment.path);
    return print_transactions(server, files);
}

void reset_binlog(const demo::Server& server) {
    const bool renamed =
        server.flavour() == demo::Flavour::Mysql84 || server.flavour() == demo::Flavour::Mysql96;
    server.query(renamed ? "RESET BINARY LOGS AND GTIDS" : "RESET MASTER");
}

void purge_binlogs(const demo::Server& server) {
    server.rotate_binlog();
    const std::string purge = fmt::format("FLUSH LOCAL ENGINE LOGS; PURGE BINARY LOGS TO '{}'",
                                          server.binlog_files().back().filename().string());
    // A server keeps a file while a dump reads it, and MariaDB until its transactions are durable.
    if (!wait_until([&] { return server.query(purge), server.binlog_files().size() == 1; }))
        throw Error(server.name() + " did not purge its binlogs");
}

} // namespace relaylens::test
