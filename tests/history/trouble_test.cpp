#include "models/history/history_file.h"
#include "models/history/reader.h"
#include "models/history/recorder.h"
#include "models/platform/io/files.h"
#include "tests/history/support/story.h"
#include "tests/support/home.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

namespace relaylens::history {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using namespace testing;
using test::ask;
using test::new_year;

class Trouble : public Test {
protected:
    RecorderStatus record(Recorder& recorder, int polls) {
        for (; polls > 0; --polls) {
            recorder.record(fleet.snapshot);
            fleet.snapshot.time += 1s;
        }
        return recorder.flush();
    }

    /// The recorder says why, the live chart goes on, and the file stays as it is.
    void expect_refusal(const std::string& reason) {
        const std::string before = read_file(file);
        {
            Recorder recorder(file);
            EXPECT_THAT(
                record(recorder, 3),
                FieldsAre(RecorderState::Failing, AllOf(HasSubstr(reason), HasSubstr(file.string())), _, 0));
            EXPECT_EQ(recorder.chart({.range = {new_year + 1h, new_year + 61min}}).lags.at(0).points.size(),
                      3);
        }
        EXPECT_TRUE(read_file(file) == before);
    }

    /// For what cannot be undone in this process. Returns the status that `waitpid` gives.
    static int in_child_process(const std::function<void()>& work) {
        const pid_t child = ::fork();
        if (child == 0) {
            try {
                work();
            } catch (const std::exception& failure) {
                ADD_FAILURE() << failure.what();
            }
            ::_exit(HasFailure());
        }
        int status = -1;
        ::waitpid(child, &status, 0);
        return status;
    }

    test::Home home;
    fs::path file = home / "history.db";
    test::Fleet fleet{2, new_year + 1h};
};

TEST_F(Trouble, ANewHistoryIsPrivate) {
    Recorder recorder(home / "a/b/h.db");
    EXPECT_THAT(record(recorder, 2), FieldsAre(RecorderState::Recording, "", Gt(0), 2));
    for (const auto& entry : fs::recursive_directory_iterator(home / "a"))
        EXPECT_EQ(entry.status().permissions() & ~fs::perms::owner_all, fs::perms::none) << entry;
}

TEST_F(Trouble, FromANewerVersion) {
    test::record_story(file);
    ask(file, "PRAGMA user_version = 99");
    expect_refusal("from a newer Relaylens");
    EXPECT_THAT([&] { Reader{file}; }, ThrowsMessage<Error>(HasSubstr("from a newer Relaylens")));
}

TEST_F(Trouble, NoHistoryAtAll) {
    for (const std::string& content : {std::string("x"), std::string(9000, 'x')}) {
        replace_file(file, content);
        expect_refusal("not a Relaylens history");
    }
    fs::remove(file);
    ask(file, "CREATE TABLE recipes (name)");
    expect_refusal("not a Relaylens history");
}

TEST_F(Trouble, Damaged) {
    test::record_story(file);
    const std::string whole = read_file(file);
    replace_file(file, whole.substr(0, whole.size() / 2));
    expect_refusal("is damaged");
    replace_file(file, std::string(whole).replace(32'768, 16'384, 16'384, '\xee'));
    expect_refusal("is damaged");
}

TEST_F(Trouble, ResumesOnceTheBadFileIsMovedAway) {
    replace_file(file, "x");
    Recorder recorder(file);
    EXPECT_EQ(record(recorder, 3).state, RecorderState::Failing);
    fs::rename(file, home / "kept");
    EXPECT_THAT(record(recorder, 1), FieldsAre(RecorderState::Recording, "", _, 4));
}

TEST_F(Trouble, LockedBySqliteLosesNothing) {
    Recorder recorder(file);
    record(recorder, 1);
    SQLite::Database other(file.string(), SQLite::OPEN_READWRITE);
    other.exec("BEGIN IMMEDIATE");
    EXPECT_THAT(record(recorder, 3), FieldsAre(RecorderState::Failing, HasSubstr("has locked it"), _, 1));
    other.exec("ROLLBACK");
    EXPECT_THAT(record(recorder, 1), FieldsAre(RecorderState::Recording, "", _, 5));
    EXPECT_EQ(ask(file, "SELECT count(*), sum(after_gap) FROM polls"), "5|1");
}

TEST_F(Trouble, ASecondRecorderFollowsAndThenTakesOver) {
    std::optional<Recorder> first(file);
    record(*first, 5);
    Recorder second(file);
    EXPECT_THAT(second.flush(),
                FieldsAre(RecorderState::Following, HasSubstr(fmt::format("process {}", ::getpid())), _, 0));
    EXPECT_EQ(second.chart({.range = {new_year + 1h, new_year + 61min}}).lags.at(0).points.size(), 5);
    first.reset();
    EXPECT_THAT(record(second, 2), FieldsAre(RecorderState::Recording, "", _, 2));
}

/// No file is read-only to root.
constexpr uid_t nobody = 65534;

TEST_F(Trouble, ReadOnlyCanStillBeRead) {
    file = home / "shelf/history.db";
    test::record_story(file);
    for (const auto& path : {file, file.parent_path(), home.path()})
        fs::permissions(path, static_cast<fs::perms>(path == home.path() ? 0755 : 0555));
    const int status = in_child_process([&] {
        ASSERT_TRUE(::geteuid() != 0 || ::setuid(nobody) == 0);
        expect_refusal("Permission denied");
        EXPECT_EQ(Reader(file).replicas().size(), 3);
    });
    fs::permissions(file.parent_path(), fs::perms::owner_all);
    EXPECT_EQ(status, 0);
}

TEST_F(Trouble, AReadOnlyCopyHasThePollsThatAreStillInItsLog) {
    Writer writer(file, {});
    fleet.record(writer, 5);
    const auto shelf = home / "shelf";
    fs::create_directory(shelf);
    for (const std::string side : {"", "-wal"}) {
        fs::copy_file(file.string() + side, shelf / ("copy.db" + side));
        fs::permissions(shelf / ("copy.db" + side), static_cast<fs::perms>(0444));
    }
    fs::permissions(home.path(), static_cast<fs::perms>(0755));
    fs::permissions(shelf, static_cast<fs::perms>(0555));
    const int status = in_child_process([&] {
        ASSERT_TRUE(::geteuid() != 0 || ::setuid(nobody) == 0);
        EXPECT_EQ(open_for_reading(shelf / "copy.db").execAndGet("SELECT count(*) FROM polls").getInt(), 5);
    });
    fs::permissions(shelf, fs::perms::owner_all);
    EXPECT_EQ(status, 0);
}

TEST_F(Trouble, AFullDiskLosesNothingOnceThereIsRoom) {
    EXPECT_EQ(0, in_child_process([&] {
                  std::signal(SIGXFSZ, SIG_IGN);
                  rlimit limit{};
                  ::getrlimit(RLIMIT_FSIZE, &limit);
                  Recorder recorder(file);
                  record(recorder, 1);
                  const rlimit tight{100'000, limit.rlim_max};
                  ::setrlimit(RLIMIT_FSIZE, &tight);
                  const auto full = record(recorder, 3000);
                  ::setrlimit(RLIMIT_FSIZE, &limit);
                  EXPECT_THAT(full, FieldsAre(RecorderState::Failing, HasSubstr("disk is full"), _, _));
                  EXPECT_EQ(record(recorder, 1).state, RecorderState::Recording);
              }));
    EXPECT_EQ(ask(file, "PRAGMA integrity_check; SELECT count(*) FROM polls"), "ok\n3002");
}

TEST_F(Trouble, KilledAtAnyMomentItKeepsAllThatItSaved) {
    for (int round = 0; round < 12; ++round) {
        fleet.snapshot.time += 240h;
        fleet.snapshot.interval = 20s; // so that kills meet roll-ups and removals too
        const auto receipts = home / "receipts";
        const int status = in_child_process([&] {
            const UniqueFd receipt(::creat(receipts.c_str(), 0600));
            const std::jthread killer([&] {
                std::this_thread::sleep_for(round * round * 700us);
                ::raise(SIGKILL);
            });
            for (Writer writer(file, {.samples = 24h * 400}); true;
                 write_all(receipt.get(), "+", "a receipt"))
                fleet.record(writer, 1);
        });
        ASSERT_EQ(WTERMSIG(status), SIGKILL);

        ASSERT_NO_THROW(Writer{file});
        EXPECT_EQ(
            ask(file,
                fmt::format("PRAGMA integrity_check; SELECT count(*) >= {} FROM polls WHERE time_ms >= {}",
                            fs::file_size(receipts), to_millis(fleet.snapshot.time))),
            "ok\n1");
        EXPECT_EQ(ask(file, "SELECT (SELECT count(*) FROM samples) - 3 * count(*) FROM polls"), "0");
        EXPECT_EQ(ask(file, "SELECT total(recorded_ms) = 3 * (SELECT total(duration_ms) FROM polls WHERE "
                            "rolled_up) FROM hours"),
                  "1");
    }
    EXPECT_NE(ask(file, "SELECT count(*) FROM polls"), "0");
}

TEST_F(Trouble, ActivityThatWasLeftOutIsToldWhileRecordingGoesOn) {
    Recorder recorder(file);
    recorder.record_omission("out of memory");
    EXPECT_THAT(record(recorder, 1), FieldsAre(RecorderState::Recording, HasSubstr("out of memory"), _, 1));
}

} // namespace
} // namespace relaylens::history
