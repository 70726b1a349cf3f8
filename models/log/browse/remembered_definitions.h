#pragma once

#include "models/binlog/table_definition.h"

#include <map>
#include <mutex>

namespace relaylens::log {

/// Asks another source once per file and table id, however many decoders want to know. Without it, following
/// a stream would query the server's catalog for every transaction shown. A problem is remembered only
/// briefly.
class RememberedDefinitions : public binlog::DefinitionSource {
public:
    explicit RememberedDefinitions(std::shared_ptr<binlog::DefinitionSource> source)
        : source_(std::move(source)) {}

    Answer find(const binlog::Table& table, const binlog::Transaction& transaction) override;

private:
    struct Entry {
        Answer answer;
        std::chrono::steady_clock::time_point asked_at;
    };

    std::shared_ptr<binlog::DefinitionSource> source_;
    std::mutex mutex_;
    std::map<std::tuple<std::uint64_t, std::string, std::string, std::string>, Entry> entries_;
};

} // namespace relaylens::log
