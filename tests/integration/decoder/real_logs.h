#pragma once

#include "app/demo/sandbox.h"
#include "tests/support/flavours.h"
#include "tests/support/home.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace relaylens::test {

/// One server for each flavour, shared by all tests.
class RealLogs : public testing::TestWithParam<demo::Flavour> {
protected:
    static demo::Sandbox& sandbox();
    static demo::Server& server();
    static bool mariadb() { return GetParam() == demo::Flavour::Mariadb; }

    /// A closed binlog of just these statements, run in the schema `shop`.
    static std::filesystem::path log_of(const std::string& sql);
    /// A small one with every kind of event that this server can be made to write.
    static const std::filesystem::path& varied_log();

    /// What `relaylens events --format json` prints. It must succeed.
    std::vector<nlohmann::json> json_events(const std::filesystem::path& log) const;

    Home home_;
};

} // namespace relaylens::test
