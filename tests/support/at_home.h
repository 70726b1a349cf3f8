#pragma once

#include "models/base/error.h"
#include "models/platform/io/files.h"
#include "tests/support/home.h"

#include <gmock/gmock.h>

namespace relaylens::test {

/// A test in an empty home folder.
class AtHome : public testing::Test {
protected:
    AtHome() { home.move_in(); }

    std::string write(const std::filesystem::path& name, std::string_view content) const {
        create_private_folder((home / name).parent_path());
        replace_file(home / name, content);
        return home / name;
    }

    Home home;
};

template <typename Failure = Error>
auto fails_with(const std::string& text) {
    return testing::ThrowsMessage<Failure>(
        testing::AllOf(testing::HasSubstr(text), testing::Not(testing::HasSubstr("s3cret"))));
}

} // namespace relaylens::test
