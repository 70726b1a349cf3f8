#include "app/demo/link.h"
#include "app/demo/sandbox.h"
#include "models/log/cache/segment_search.h"
#include "models/log/cache/server_session.h"
#include "models/platform/io/files.h"
#include "tests/support/capture/binlogs.h"
#include "tests/support/flavours.h"
#include "tests/support/wait_until.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <fstream>

namespace relaylens::test {
namespace {

using log::Gap;
using log::ServerSession;
using testing::HasSubstr;
using testing::IsEmpty;
using Phase = log::SessionStatus::Phase;

/// A limit on the size of files cuts a write short, as a full disk does.
class FullDisk {
public:
    explicit FullDisk(rlim_t max_file) {
        ::getrlimit(RLIMIT_FSIZE, &before_);
        const rlimit small{max_file, before_.rlim_max};
        std::signal(SIGXFSZ, SIG_IGN);
        ::setrlimit(RLIMIT_FSIZE, &small);
    }
    ~FullDisk() { ::setrlimit(RLIMIT_FSIZE, &before_); }

private:
    rlimit before_{};
};

/// Each test has an empty cache, and a server with an empty log behind a link.
class Cache : public testing::TestWithParam<demo::Flavour> {
protected:
    static demo::Server& shared_server() {
        static std::optional<demo::Sandbox> sandbox;
        static demo::Server* server = nullptr;
        if (!server || server->flavour() != GetParam()) {
            server = &sandbox.emplace().start({.flavour = GetParam()});
            server->query("CREATE DATABASE d; CREATE TABLE d.t (filler MEDIUMTEXT)");
        }
        return *server;
    }

    Cache() { reset_binlog(server); }

    /// Returns the GTID of the last.
    log::Place write(int transactions, int bytes = 10) const {
        for (int i = 0; i < transactions; ++i)
            root->query(fmt::format("INSERT INTO d.t VALUES (REPEAT('x', {}))", bytes));
        std::string id = root->query_value(
            GetParam() == demo::Flavour::Mariadb ? "SELECT @@last_gtid" : "SELECT @@global.gtid_executed");
        if (const std::size_t range = id.find(":1-"); range != std::string::npos)
            id.erase(range + 1, 2);
        return log::parse_place(id, {});
    }

    mysql::ConnectionOptions login() const {
        auto options = server.monitor_login();
        options.port = link.port();
        return options;
    }
    std::unique_ptr<ServerSession> open() const { return std::make_unique<ServerSession>(login(), cache); }
    std::unique_ptr<ServerSession> stream(std::uint64_t until_listed) const {
        auto window = open();
        window->session().resume();
        EXPECT_TRUE(lists(*window, until_listed));
        return window;
    }
    static testing::AssertionResult lists(ServerSession& window, std::uint64_t count) {
        const auto listed = [&] { return window.holdings().index->bounds().size(); };
        if (wait_until([&] { return listed() == count; }, std::chrono::seconds(30)))
            return testing::AssertionSuccess();
        return testing::AssertionFailure()
               << listed() << " are listed. " << window.session().status().problem;
    }
    static std::vector<Gap::Reason> gaps_of(const ServerSession& window) {
        std::vector<Gap::Reason> reasons;
        for (const Gap& gap : window.holdings().index->gaps())
            reasons.push_back(gap.reason);
        return reasons;
    }
    static bool fails(ServerSession& window) {
        return wait_until([&] { return window.session().status().phase == Phase::Failed; });
    }
    static std::string id_found(ServerSession& window, const log::Place& place) {
        const auto found = window.find(place, {});
        return binlog::id_text(found.index->find(found.number)->id());
    }
    log::LogCopy copy() const { return cache.copies_of(login().route()).back(); }
    void expect_all_cached() const {
        const auto logged = print_transactions(server, server.binlog_files());
        EXPECT_FALSE(logged.empty());
        EXPECT_TRUE(print_transactions(server, copy()) == logged);
    }

    demo::Server& server = shared_server();
    std::unique_ptr<mysql::Connection> root = server.connect();
    demo::Link link{server.port()};
    TemporaryFolder folder;
    log::CaptureCache cache{folder.path()};
};

TEST_P(Cache, MendsATornOrDamagedTailAndResumes) {
    write(5);
    stream(5);
    const auto path = copy().segments().back().path;
    std::filesystem::resize_file(path, std::filesystem::file_size(path) - 40);
    write(2);
    stream(7);
    expect_all_cached();

    std::fstream(path).seekp(-60, std::ios::end).write("damage", 6);
    server.rotate_binlog();
    write(1);
    EXPECT_THAT(gaps_of(*stream(8)), IsEmpty());
    expect_all_cached();
    using enum std::filesystem::perms;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder.path()))
        EXPECT_EQ(entry.status().permissions() & (group_all | others_all), none) << entry;
}

TEST_P(Cache, ErasesWhatIsNewWhenTheLastWindowHasClosed) {
    write(2);
    stream(2);
    copy().keep_new();
    const auto kept = copy().segments().at(0).path;
    const auto kept_bytes = read_file(kept);

    write(3);
    auto first = std::make_unique<ServerSession>(login(), cache.for_window());
    first->session().resume();
    ASSERT_TRUE(lists(*first, 5));
    auto second = std::make_unique<ServerSession>(login(), cache.for_window());
    ASSERT_TRUE(lists(*second, 5));
    cache.settle();
    first.reset();
    expect_all_cached();
    second.reset();
    EXPECT_EQ(copy().segments().size(), 1U);
    EXPECT_EQ(read_file(kept), kept_bytes);

    // What was erased and then purged is a gap, though its GTIDs were once seen.
    purge_binlogs(server);
    write(1);
    EXPECT_EQ(gaps_of(*stream(3)), std::vector{Gap::Reason::Purged});
}

TEST_P(Cache, ErasesAfterACrashUnlessTheUserKeeps) {
    write(2);
    stream(2);
    cache.settle();
    EXPECT_TRUE(std::filesystem::is_empty(cache.folder()));

    stream(2);
    cache.set_keeps_new(true);
    log::CaptureCache(folder.path()).settle();
    cache.set_keeps_new(false);
    cache.settle();
    expect_all_cached();
}

TEST_P(Cache, DropsNothingKeptForWhatWillBeErased) {
    cache.set_quota(128 << 10);
    write(10, 10'000);
    stream(10);
    copy().keep_new();
    write(10, 10'000);
    stream(20);
    expect_all_cached();
}

TEST_P(Cache, ListsAgainWhatAWriterMendedUnderItsReader) {
    write(5);
    stream(5);
    const auto path = copy().segments().back().path;
    const auto sound = read_file(path);
    const auto writer = log::claim_segment(path);
    ASSERT_TRUE(writer);
    std::fstream(path).seekp(-60, std::ios::end).write("damage", 6);

    const auto ignore = [](const std::string&) {};
    log::SegmentIndex first(copy(), ignore);
    first.follow(copy().segments(), {});
    EXPECT_LT(first.index()->bounds().size(), 5U);
    log::SegmentIndex second(copy(), ignore, first.damaged());
    second.follow(copy().segments(), {});
    EXPECT_TRUE(second.follow(copy().segments(), {})) << "Lasting damage must not be read for ever.";

    std::fstream(path) << sound;
    EXPECT_FALSE(first.follow(copy().segments(), {}));
    log::SegmentIndex third(copy(), ignore, first.damaged());
    third.follow(copy().segments(), {});
    EXPECT_EQ(third.index()->bounds().size(), 5U);
}

TEST_P(Cache, ShowsWhatIsPurgedOrOutOfReachAndMarksOnlyRealGaps) {
    const auto kept = write(2);
    stream(2);
    purge_binlogs(server);
    purge_binlogs(server);
    write(1);
    EXPECT_THAT(gaps_of(*stream(3)), IsEmpty());

    const auto lost = write(1);
    purge_binlogs(server);
    write(1);
    auto window = stream(4);
    EXPECT_EQ(gaps_of(*window), std::vector{Gap::Reason::Purged});
    EXPECT_EQ(id_found(*window, kept), place_text(kept));
    EXPECT_EQ(window->find(WallTime(), {}).number, log::TransactionNumber{});
    EXPECT_THROW(window->find(lost, {}), mysql::LogPurged);

    link.cut();
    window = stream(4);
    EXPECT_EQ(id_found(*window, kept), place_text(kept));
    EXPECT_FALSE(window->holdings().confirmed);
    EXPECT_THAT([&] { window->find(lost, {}); },
                testing::ThrowsMessage<Error>(HasSubstr("not in the cache")));
    write(1);
    link.heal();
    EXPECT_TRUE(lists(*window, 5));
}

TEST_P(Cache, KeepsAResetLogApartThoughItsGtidsAndPositionsAreTheSame) {
    const auto same = write(3);
    stream(3);
    const log::LogCopy before = copy();
    reset_binlog(server);
    ASSERT_EQ(write(3), same);
    const auto window = open();
    const auto found = window->find(same, {});
    EXPECT_NE(copy(), before);
    EXPECT_EQ(found.index->find(found.number)->extent->path.parent_path(), copy().folder());
    EXPECT_TRUE(print_transactions(server, copy()) ==
                std::vector{print_transactions(server, server.binlog_files()).back()});
    ServerSession earlier(login(), cache, before);
    EXPECT_TRUE(lists(earlier, 3));

    // Also when the file to compare with is gone.
    reset_binlog(server);
    write(1);
    purge_binlogs(server);
    write(2);
    window->session().resume();
    EXPECT_TRUE(lists(*window, 2));
    EXPECT_EQ(cache.copies_of(login().route()).size(), 3U);
}

TEST_P(Cache, FetchesOnlyWhatIsAskedForAndKeepsTheRest) {
    constexpr int size = 100'000;
    const auto early = write(4, size);
    write(10, size);
    const log::FilePosition inside{server.binlog_files().back().filename(),
                                   mysql::binlog_end(*root).offset + size / 2};
    const auto middle = write(1, size);
    server.rotate_binlog();
    const auto late = write(12, size);

    const auto window = open();
    EXPECT_EQ(id_found(*window, late), place_text(late));
    EXPECT_LT(cache.usage().bytes, 2U * size);
    EXPECT_EQ(id_found(*window, early), place_text(early));
    EXPECT_EQ(id_found(*window, inside), place_text(middle));
    ASSERT_TRUE(lists(*window, 9));
    EXPECT_EQ(gaps_of(*window), (std::vector{Gap::Reason::NotFetched, Gap::Reason::NotFetched}));
    const auto used = cache.usage().bytes;
    EXPECT_EQ(id_found(*window, early), place_text(early));
    EXPECT_EQ(cache.usage().bytes, used);
    EXPECT_THROW(window->find(wall_now() + std::chrono::hours(1), {}), Error);

    for (const Gap& gap : window->holdings().index->gaps())
        window->fill(gap, {});
    window->find(WallTime(), {});
    EXPECT_TRUE(lists(*window, 27));
    EXPECT_TRUE(wait_until([&] { return gaps_of(*window).empty(); }));
    expect_all_cached();
}

TEST_P(Cache, TwoWindowsShareOneStream) {
    write(2);
    auto first = stream(2);
    const auto second = stream(2);
    const auto last = write(3);
    EXPECT_EQ(id_found(*second, last), place_text(last));
    EXPECT_TRUE(wait_until([&] { return second->holdings().streamed_by_another; }));
    first.reset();
    write(2);
    EXPECT_TRUE(lists(*second, 7));
    expect_all_cached();

    cache.erase_all();
    write(1);
    EXPECT_TRUE(fails(*second));
    EXPECT_THAT(second->session().status().problem, HasSubstr("erased"));
    EXPECT_TRUE(lists(*second, 0));
    EXPECT_EQ(cache.usage().bytes, 0U);
}

TEST_P(Cache, OneQuotaHoldsForAllServersAndTheOldestGoFirst) {
    constexpr std::uint64_t quota = 256 << 10;
    cache.set_quota(quota);
    const auto oldest = write(10, 10'000);
    stream(10);
    server.rotate_binlog();
    write(20, 10'000);
    ServerSession other(server.monitor_login(), cache);
    other.session().resume();
    ASSERT_TRUE(lists(other, 20));
    EXPECT_LE(cache.usage().bytes, quota);

    const auto window = open();
    EXPECT_TRUE(wait_until([&] { return gaps_of(*window) == std::vector{Gap::Reason::Dropped}; }));
    EXPECT_EQ(id_found(*window, oldest), place_text(oldest));

    write(1, quota);
    EXPECT_TRUE(fails(other));
    EXPECT_THAT(other.session().status().problem, HasSubstr("does not fit"));

    cache.set_quota(quota / 2);
    EXPECT_LE(cache.usage().bytes, quota / 2);
    EXPECT_EQ(log::CaptureCache(folder.path()).quota(), quota / 2);
}

TEST_P(Cache, AQuotaBelowTheFileBeingWrittenHoldsAndTheStreamGoesOn) {
    write(10, 20'000);
    const auto window = stream(10);
    cache.set_quota(log::min_capture_quota);
    EXPECT_TRUE(wait_until([&] { return cache.usage().bytes <= log::min_capture_quota; }));
    const auto last = write(1);
    EXPECT_TRUE(wait_until([&] { return window->holdings().index->seek(last).has_value(); }));
}

TEST_P(Cache, NoticesAResetWhileItWaitsForEvents) {
    write(3, 1000);
    const auto window = stream(3);
    reset_binlog(server);
    write(1);
    EXPECT_TRUE(lists(*window, 1));
    expect_all_cached();
}

TEST_P(Cache, AFullDiskStopsTheStreamUntilItIsResumed) {
    write(2);
    const auto window = stream(2);
    std::optional<FullDisk> full(10'000);
    write(1, 20'000);
    const bool failed = fails(*window);
    full.reset();
    ASSERT_TRUE(failed);
    EXPECT_THAT(window->session().status().problem, HasSubstr("Cannot write " + copy().folder().string()));
    EXPECT_EQ(print_transactions(server, copy()).size(), 2U);
    window->session().resume();
    EXPECT_TRUE(lists(*window, 3));
    expect_all_cached();
}

TEST_P(Cache, LeavesTheLastOfTheDiskToTheHistory) {
    const log::CaptureCache cramped(folder.path(), {}, std::filesystem::space(folder.path()).capacity);
    write(4, 1'000'000);
    const auto last = write(1);
    ServerSession window(login(), cramped);
    window.session().resume();
    ASSERT_TRUE(fails(window));
    EXPECT_THAT(window.session().status().problem, HasSubstr("nearly full"));
    EXPECT_EQ(id_found(window, last), place_text(last));
}

TEST_P(Cache, AFullDiskStillShowsWhatIsCachedAndALowerQuotaFreesIt) {
    const auto cached = write(10, 20'000);
    stream(10);
    const auto without_room = [](const auto& work) {
        const FullDisk full(0);
        return work();
    };
    EXPECT_EQ(without_room([&] { return id_found(*open(), cached); }), place_text(cached));
    // Under this limit, unlike on a disk, dropping makes no room for the number.
    EXPECT_THROW(without_room([&] { cache.set_quota(log::min_capture_quota); }), SystemError);
    EXPECT_EQ(cache.usage().bytes, 0U);
}

TEST_P(Cache, LeavesAloneWhatPeoplePutBesideIt) {
    write(1);
    stream(1);
    const log::LogCopy ours = copy();
    const auto beside = ours.folder().parent_path();
    const std::vector theirs{beside / "replay.sql", beside / "saved/bin.000001", cache.folder() / "notes",
                             folder / "stream-notes.txt", folder / "stream-of-friday/bin.000001"};
    const auto orphan = folder / "stream-a1B2c3/bin.000001";
    const auto put = [](const std::filesystem::path& file) {
        create_private_folder(file.parent_path());
        replace_file(file, "text");
    };
    std::ranges::for_each(theirs, put);
    put(orphan);
    write(1);
    stream(2);
    EXPECT_EQ(cache.copies_of(login().route()), std::vector{ours});

    cache.erase_all();
    EXPECT_FALSE(std::filesystem::exists(ours.folder()) || std::filesystem::exists(orphan));
    for (const auto& file : theirs)
        EXPECT_TRUE(std::filesystem::exists(file)) << file;
}

TEST_P(Cache, MarksASkippedBacklogAndFetchesFromItWhileTheServerIsQuiet) {
    cache.set_quota(256 << 10);
    write(1);
    stream(1);
    const auto skipped = write(1);
    write(30, 10'000);
    const auto window = stream(1);
    ASSERT_TRUE(wait_until([&] { return gaps_of(*window) == std::vector{Gap::Reason::NotFetched}; }));
    EXPECT_EQ(id_found(*window, skipped), place_text(skipped));
    const auto last = write(1);
    EXPECT_TRUE(wait_until([&] { return window->holdings().index->seek(last).has_value(); }));
    EXPECT_TRUE(print_transactions(server, copy()).back() ==
                print_transactions(server, server.binlog_files()).back());
}

TEST_P(Cache, FindsTheFileOfEachPlaceWithoutAnIndex) {
    cache.set_quota(256 << 10);
    write(7, 3000);
    stream(7);
    server.rotate_binlog();
    write(7, 3000);
    const auto index = stream(14)->holdings().index;
    const auto segments = copy().segments();
    ASSERT_GT(segments.size(), 4U);
    for (log::TransactionNumber number{}; number < log::TransactionNumber{14}; ++number) {
        const auto transaction = *index->find(number);
        const auto gtid = log::parse_place(binlog::id_text(transaction.id()), {});
        EXPECT_EQ(log::likeliest_segment(segments, gtid).value().path, transaction.extent->path);
        EXPECT_EQ(log::likeliest_segment(segments, transaction.place()).value().path,
                  transaction.extent->path);
        const WallTime time = transaction.record.time + Duration(1);
        const auto last_before = index->find(index->seek(time).value_or(log::TransactionNumber{14}) - 1);
        EXPECT_EQ(log::likeliest_segment(segments, time).value().path, last_before->extent->path);
    }
}

TEST_P(Cache, DropsBehindAFetchedTransactionSeldom) {
    constexpr std::uint64_t quota = 1 << 20;
    cache.set_quota(quota);
    const auto old = write(1);
    open()->find(old, {});
    write(30, 33'000);
    stream(31);
    cache.make_room(quota / 16);
    EXPECT_LE(cache.usage().bytes, quota - quota / 16 - quota / 8);
    EXPECT_EQ(log::likeliest_segment(copy().segments(), old).value().start.offset,
              copy().segments().front().start.offset);
}

TEST_P(Cache, GivesUpAnIndexThatHasDroppedMuch) {
    write(1);
    const auto transaction = *stream(1)->holdings().index->find({});
    const auto path = transaction.extent->path;
    const std::string events = read_file(path).substr(
        transaction.extent->offset_of(transaction.record.address), transaction.record.size);
    std::ofstream file(path, std::ios::app);
    for (int i = 0; i < 100'000; ++i)
        file << events;
    file.close();
    log::SegmentIndex listed(copy(), [](const std::string& warning) { ADD_FAILURE() << warning; });
    EXPECT_TRUE(listed.follow(copy().segments(), {}));
    EXPECT_FALSE(listed.follow({}, {}));
}

TEST_P(Cache, KeepsWhatARestoreFromBackupHasUndoneAndSaysSo) {
    write(2);
    const auto log = server.binlog_files().back();
    const std::string backup = read_file(log);
    write(2);
    stream(4);
    const log::LogCopy before = copy();
    server.kill();
    replace_file(log, backup);
    server.start();
    root = server.connect();
    const auto other = write(1, 20);

    const auto window = stream(3);
    ASSERT_TRUE(wait_until([&] { return window->holdings().log_changes == 1; }));
    EXPECT_EQ(id_found(*window, other), place_text(other));
    expect_all_cached();
    ServerSession earlier(login(), cache, before);
    EXPECT_TRUE(lists(earlier, 4));
    EXPECT_THAT(earlier.session().status().warnings.at(0), HasSubstr("may have committed more"));
}

RELAYLENS_ON_EACH_FLAVOUR(Cache);

TEST(Faults, ADozenLoseNothing) {
    const ProcessResult trial =
        run_process({program_folder() / "fault_bench",
                     {"run", std::string(name_of(flavours_under_test().front())), "12", "1"}});
    EXPECT_EQ(trial.status, 0) << trial.output << trial.errors;
}

TEST(Quota, IsReadAsPeopleTypeIt) {
    for (const auto* text : {"1.5 GB", "1536m", " 1.5gib\r\n", "1572864 KB"})
        EXPECT_EQ(log::parse_quota(text), 1536U << 20) << text;
    for (const auto* text : {"", "4", "GB", "-1 GB", "1 KB", "4 gallons", "1.2.3 GB", "99999999 TB"})
        EXPECT_THROW(log::parse_quota(text), UsageError) << text;
}

TEST(Segment, TakesNoPathFromAServer) {
    EXPECT_EQ(log::segment_name({"../a b/bin.000001", 4}), "%2E.%2Fa%20b%2Fbin.000001-000000000004");
}

} // namespace
} // namespace relaylens::test
