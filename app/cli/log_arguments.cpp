#include "app/cli/log_arguments.h"

#include "app/options/parse_arguments.h"

#include <fmt/format.h>

namespace relaylens::cli {
namespace {

std::optional<log::Place> parse_option(std::string_view option, const std::optional<std::string>& text,
                                       WallTime now) {
    try {
        return text ? std::optional(log::parse_place(*text, now)) : std::nullopt;
    } catch (const UsageError& mistake) {
        throw UsageError(fmt::format("{}: {}", option, mistake.what()));
    }
}

log::Filter parse_filter(std::string text, WallTime now) {
    try {
        return log::Filter::parse(text, now);
    } catch (const log::FilterError& mistake) {
        std::ranges::replace_if(text, [](char byte) { return byte == '\n' || byte == '\t'; }, ' ');
        throw UsageError(fmt::format("{}\n| {}\n| {}{}", mistake.what(), text,
                                     std::string(mistake.column() - 1, ' '),
                                     std::string(mistake.length(), '^')));
    }
}

/// "db1", "db1:3306" and "ann@db1" may be servers without their scheme, unless there is such a file.
void check_is_no_address(const std::string& source, bool alone) {
    if (!options::is_server_argument(source) || options::is_server_source(source))
        return;
    const auto advice = fmt::format("There is no file {0}. To read a server, write mysql://{0}", source);
    if (source.find_first_of(":@") != std::string::npos)
        throw UsageError(advice);
    if (alone)
        throw Error(advice);
}

void check_order(const log::Range& range) {
    if (range.from && range.to && log::surely_precedes(*range.to, *range.from))
        throw UsageError(fmt::format("--to ({}) comes before --from ({}).", log::place_text(*range.to),
                                     log::place_text(*range.from)));
}

} // namespace

struct LogArguments::Typed {
    std::vector<std::string> sources;
    std::optional<std::string> from, to, schema_from;
    std::string filter;
    bool whole_transactions = false;
    bool follow = false;
    bool trust_schema = false;

    Typed(CLI::App& command, Follow may_follow) {
        command.add_option("SOURCE", sources,
                           "Binlogs or relay logs, plain or compressed, an .index file, a folder, - or "
                           "mysql://[user@]host[:port]. With none, the server of --host");
        command
            .add_option("--filter", filter, "Only matching changes, as in 'table:shop.orders type:delete'")
            ->type_name("EXPR");
        command.add_flag("--whole-transactions", whole_transactions,
                         "All changes of each transaction that has a matching one");
        command.add_option("--from", from, "Start at a time, an age such as 2h, a GTID or FILE:POS")
            ->check(options::refuse_empty)
            ->type_name("PLACE");
        command.add_option("--to", to, "Stop after that time or GTID, or before FILE:POS")
            ->check(options::refuse_empty)
            ->type_name("PLACE");
        if (may_follow == Follow::OnRequest)
            command.add_flag("-f,--follow", follow,
                             "Wait for more. A server is then read from its present end, or from --from");
        command
            .add_option("--schema-from", schema_from, "Ask this server for column names that the log lacks")
            ->check(options::refuse_empty)
            ->type_name("SERVER");
        command.add_flag("--trust-schema", trust_schema,
                         "Use a table's present definition if it fits, even if it may have changed since");
    }
};

LogArguments::LogArguments(CLI::App& command, Follow follow)
    : typed_(std::make_shared<Typed>(command, follow)), connection_(command) {}

LogRequest LogArguments::request(Values values, const std::stop_token& stop) const {
    const auto& typed = *typed_;
    const auto now = wall_now();
    LogRequest request{
        .range = {parse_option("--from", typed.from, now), parse_option("--to", typed.to, now)},
        .follow = typed.follow,
        .selection = {parse_filter(typed.filter, now), typed.whole_transactions},
        .values = values,
        .trust_schema = typed.trust_schema};
    check_order(request.range);
    for (const auto& source : typed.sources)
        check_is_no_address(source, typed.sources.size() == 1);

    std::vector<std::string> server_names;
    const bool names_server = std::ranges::any_of(typed.sources, options::is_server_source);
    if (names_server && typed.sources.size() > 1)
        throw UsageError("A server must be the only SOURCE. To read files with its column names, use "
                         "--schema-from.");
    if (names_server)
        server_names = typed.sources;
    else
        request.files.assign(typed.sources.begin(), typed.sources.end());
    if (typed.schema_from)
        server_names.push_back(*typed.schema_from);

    // -h is the server to read or, beside files, the one that knows their tables.
    const bool has_host =
        connection_.host().server() || (connection_.host().has_port() && server_names.empty());
    if (typed.sources.empty() && !has_host)
        throw UsageError("SOURCE is required, or a server with --host.");
    if (has_host && !typed.sources.empty() && !server_names.empty())
        throw UsageError("--host names one server too many. Leave it out, or the other.");
    if (server_names.empty() && !has_host)
        return request;

    const bool reads_server = request.files.empty();
    const auto servers = connection_.servers(server_names, stop);
    if (reads_server)
        request.server = servers.front().connection;
    if (values != Values::Unused || typed.schema_from || !reads_server ||
        request.selection.filter.needs_values())
        request.schema_server = servers.back().connection;
    return request;
}

} // namespace relaylens::cli
