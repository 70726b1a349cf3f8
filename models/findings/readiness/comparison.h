#pragma once

#include "models/topology/snapshot.h"

namespace relaylens::readiness {

/// The settings of the servers that answer, side by side.
struct Comparison {
    struct Row {
        std::string setting;                            ///< As MySQL 8.4 names it.
        std::vector<std::optional<std::string>> values; ///< For each server; empty if it has no such setting.
        std::string usual;                              ///< The value that most servers have.
        bool differs = false;

        bool operator==(const Row&) const = default;
    };

    std::vector<std::string> servers; ///< Their names.
    std::vector<Row> rows;            ///< By name. What identifies a server is left out.

    bool operator==(const Comparison&) const = default;
};

Comparison compare_settings(std::span<const replication::Server* const> servers);

} // namespace relaylens::readiness
