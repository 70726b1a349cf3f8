#pragma once

#include "models/binlog/table_definition.h"

#include <unordered_map>

namespace relaylens::binlog {

/// Every statement repeats the maps of its tables. This reads each map, and seeks its definition, once.
class TableCache {
public:
    explicit TableCache(DefinitionSource* definitions) : definitions_(definitions) {}

    /// Valid until the next call.
    const std::shared_ptr<const Table>& find(const Event& table_map, const Format& format,
                                             const Transaction& transaction);
    /// A server that restarts gives the same ids to other tables.
    void clear();

private:
    struct Entry {
        std::string body;
        std::shared_ptr<const Table> table;
    };

    const Entry& read(const Event& table_map, const Format& format, const Transaction& transaction);

    DefinitionSource* definitions_;
    std::unordered_map<std::uint64_t, Entry> entries_;
    std::size_t bytes_ = 0;
};

} // namespace relaylens::binlog
