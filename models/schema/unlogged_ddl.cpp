#include "models/schema/unlogged_ddl.h"

#include "models/log/server/binlog_reader.h"
#include "models/log/server/locate.h"
#include "models/schema/catalog.h"

#include <map>

namespace relaylens::schema {

UnloggedDdl::UnloggedDdl(mysql::Connection& connection, mysql::ConnectionOptions server, WallTime since,
                         std::stop_token stop)
    : connection_(connection), server_(std::move(server)), since_(since), stop_(std::move(stop)),
      activity_(schema_activity(connection, Binlogs::Omitted)),
      history_(server_, log::BinlogReader::unlimited, {}) {}

std::optional<ObservedDdl> UnloggedDdl::on_any_of(const std::set<TableName>& tables) {
    std::map<std::string, std::vector<std::string>> by_schema;
    for (const auto& [schema, name] : tables)
        by_schema[schema].push_back(name);
    for (const auto& [schema, names] : by_schema) {
        auto definitions = describe_tables(connection_, schema, names);
        for (const auto& name : names) {
            for (const auto& ddl : observed_ddl_on({schema, name}, definitions[name].get(), activity_)) {
                if (is_unlogged(ddl))
                    return ddl;
            }
        }
    }
    return std::nullopt;
}

std::optional<ObservedDdl> UnloggedDdl::dropping_foreign_key() {
    for (const auto& ddl : activity_.digests) {
        if (ddl.change.drops_foreign_key && is_unlogged(ddl))
            return ddl;
    }
    return std::nullopt;
}

bool UnloggedDdl::is_unlogged(const ObservedDdl& ddl) {
    if (!ddl.is_after(since_) || ddl.is_among(history_.changes()))
        return false;
    if (!start_)
        start_ = log::locate_file(server_, since_ - time_rounding, stop_);
    // Listed after the statistics were read, the files hold all that was logged of them.
    history_.cover(*start_, mysql::list_binlogs(connection_), std::nullopt, stop_);
    return !ddl.is_among(history_.changes());
}

} // namespace relaylens::schema
