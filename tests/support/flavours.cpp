#include "tests/support/flavours.h"

#include "models/base/text.h"

#include <algorithm>

namespace relaylens::test {

std::vector<demo::Flavour> flavours_under_test() {
    const char* chosen = std::getenv("RELAYLENS_TEST_SERVERS");
    std::string names = chosen && *chosen ? chosen : "8.4";
    std::ranges::replace(names, ',', ' ');
    std::vector<demo::Flavour> flavours;
    for (const auto name : split(names, ' '))
        flavours.push_back(demo::parse_flavour(name));
    return flavours;
}

std::string test_name_of(demo::Flavour flavour) {
    std::string name(demo::name_of(flavour));
    return std::erase(name, '.') != 0 ? "mysql" + name : name;
}

} // namespace relaylens::test
