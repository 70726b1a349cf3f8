#include "models/base/error.h"
#include "models/platform/io/files.h"
#include "models/platform/io/user.h"
#include "tests/support/home.h"

#include <gmock/gmock.h>

#include <sys/stat.h>

namespace relaylens {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::ThrowsMessage;

class Files : public testing::Test {
protected:
    static unsigned mode_of(const fs::path& path) {
        return static_cast<unsigned>(fs::status(path).permissions());
    }

    test::Home home;
    fs::path file = home / "folder/file";

    void SetUp() override { create_private_folder(file.parent_path()); }
};

TEST_F(Files, AreForTheirOwnerUnlessMeantForOthers) {
    replace_file(file, "one");
    EXPECT_EQ(mode_of(file), 0600);
    EXPECT_EQ(mode_of(file.parent_path()), 0700);
    replace_file(file, "two", Readers::Everyone);
    EXPECT_EQ(mode_of(file), 0644);
    EXPECT_EQ(read_file(file), "two");
}

TEST_F(Files, AFailedReplacementLeavesTheOldFileAndNoDraft) {
    replace_file(file, "old");
    EXPECT_THROW(replace_file(file,
                              [&](const WriteBytes& write) {
                                  write("new");
                                  EXPECT_EQ(read_file(file), "old");
                                  throw Cancelled();
                              }),
                 Cancelled);
    EXPECT_EQ(read_file(file), "old");
    EXPECT_EQ(std::ranges::distance(fs::directory_iterator(file.parent_path())), 1);
}

TEST_F(Files, ALinkStaysALink) {
    replace_file(file, "old");
    fs::create_symlink(file, home / "link");
    replace_file(home / "link", "new");
    EXPECT_TRUE(fs::is_symlink(home / "link"));
    EXPECT_EQ(read_file(file), "new");
}

TEST_F(Files, OnlyAPlainFileIsReplaced) {
    ASSERT_EQ(::mkfifo(file.c_str(), 0600), 0);
    EXPECT_THAT([&] { replace_file(file, "x"); }, ThrowsMessage<Error>(HasSubstr("not a plain file")));
    EXPECT_TRUE(fs::is_fifo(file));
}

TEST_F(Files, FailuresNameTheFileAndTheCause) {
    EXPECT_THAT([&] { read_file(file); }, ThrowsMessage<Error>(HasSubstr("folder/file: No such file")));
    EXPECT_THAT([&] { replace_file(home / "none/x", "x"); },
                ThrowsMessage<Error>(HasSubstr("none/x: No such file")));
    replace_file(file, std::string(2048, 'x'));
    EXPECT_EQ(read_file(file, 2048).size(), 2048);
    EXPECT_THAT([&] { read_file(file, 1024); }, ThrowsMessage<Error>(HasSubstr("larger than 1.0 KB")));
}

TEST_F(Files, UserFoldersFollowXdgButNotARelativePath) {
    home.move_in();
    ::setenv("XDG_DATA_HOME", (home / "data").c_str(), 1);
    EXPECT_EQ(user_folder(UserFolder::Data), home / "data/relaylens");
    ::setenv("XDG_DATA_HOME", "data", 1);
    EXPECT_EQ(user_folder(UserFolder::Data), home / ".local/share/relaylens");
}

} // namespace
} // namespace relaylens
