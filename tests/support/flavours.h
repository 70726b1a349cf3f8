#pragma once

#include "app/demo/installation.h"

namespace relaylens::test {

/// Those that RELAYLENS_TEST_SERVERS names, as in "5.7 8.4 mariadb". By default, 8.4.
std::vector<demo::Flavour> flavours_under_test();

/// "mysql84" or "mariadb", fit for a test's name.
std::string test_name_of(demo::Flavour flavour);

} // namespace relaylens::test

/// Runs each TEST_P of `Suite`, a testing::TestWithParam<demo::Flavour>, on each flavour under test.
#define RELAYLENS_ON_EACH_FLAVOUR(Suite)                                                                     \
    INSTANTIATE_TEST_SUITE_P(                                                                                \
        On, Suite, testing::ValuesIn(relaylens::test::flavours_under_test()),                                \
        [](const auto& instance) { return relaylens::test::test_name_of(instance.param); })
