#include "tests/bench/faults/trial.h"

#include "app/demo/replication.h"
#include "app/demo/sandbox.h"
#include "models/log/cache/server_session.h"
#include "models/platform/io/files.h"
#include "tests/bench/faults/traffic.h"
#include "tests/bench/faults/verdict.h"
#include "tests/support/wait_until.h"

#include <fmt/format.h>

#include <random>

namespace relaylens::bench {
namespace {

class Trial {
public:
    Trial(demo::Flavour flavour, unsigned seed)
        : random_(seed), servers_(sandbox_.start_all({{.flavour = flavour}, {.flavour = flavour}})),
          link_(primary().port()), cache_(sandbox_.folder() / "cache"), onlooker_(login(), cache_) {
        for (const demo::Server* server : servers_) {
            server->query("CREATE DATABASE faults; CREATE TABLE faults.t (n BIGINT, filler TEXT)");
            test::reset_binlog(*server);
        }
        start_capturer();
        begin_era();
    }

    void strike(int count) {
        using Fault = std::pair<std::string_view, void (Trial::*)()>;
        // Dealt like cards, so that each dozen has every kind.
        std::array<Fault, 12> deck{{{"server killed", &Trial::kill_server},
                                    {"server restarted", &Trial::restart_server},
                                    {"server frozen", &Trial::freeze_server},
                                    {"link cut in mid-event", &Trial::sever_link},
                                    {"link cut in mid-event", &Trial::sever_link},
                                    {"log rotated", &Trial::rotate},
                                    {"logs purged", &Trial::purge},
                                    {"logs purged", &Trial::purge},
                                    {"log reset", &Trial::reset},
                                    {"failover", &Trial::fail_over},
                                    {"capturer killed", &Trial::kill_capturer},
                                    {"capturer killed", &Trial::kill_capturer}}};
        for (int i = 0; i < count; ++i) {
            if (i % deck.size() == 0)
                std::ranges::shuffle(deck, random_);
            const auto [name, inflict] = deck[i % deck.size()];
            struck_.push_back(name);
            pause_up_to(300);
            (this->*inflict)();
            require_capturer();
        }
        end_era(true);
        capturer_.reset();
    }

    void print_verdict() const {
        const auto copies = cache_.copies_of(login().route());
        if (copies.size() != eras_.size())
            throw Error(
                fmt::format("The server had {} logs, and the cache has {}", eras_.size(), copies.size()));
        Tally tally;
        for (std::size_t i = 0; i < eras_.size(); ++i)
            judge(primary(), eras_[i], copies[i], tally);
        for (const std::string_view name : std::set(struck_.begin(), struck_.end()))
            fmt::println("  {:3} {}", std::ranges::count(struck_, name), name);
        fmt::println(
            "  {} transactions in {} logs: {} captured once each, {} purged and marked by {} gaps, {} "
            "went with their log before they could be read",
            tally.logged, eras_.size(), tally.captured, tally.in_gaps, tally.gaps, tally.cut_off);
    }

private:
    demo::Server& primary() const { return *servers_[0]; }
    bool chance(unsigned one_in) { return random_() % one_in == 0; }
    void pause_up_to(unsigned milliseconds) {
        sleep_for(std::chrono::milliseconds(random_() % milliseconds), {});
    }

    mysql::ConnectionOptions login() const {
        auto options = primary().monitor_login();
        options.port = link_.port();
        return options;
    }

    void start_capturer() {
        capturer_.emplace(Launch{
            .program = program_folder() / "fault_bench",
            .arguments = {"capture", std::to_string(link_.port()), login().user, sandbox_.folder() / "cache"},
            .input = login().password});
    }

    void require_capturer() const {
        if (!capturer_->running())
            throw Error(fmt::format("After fault {} ({}), the capture ended: {}", struck_.size(),
                                    struck_.empty() ? "none" : struck_.back(), capturer_->errors()));
    }

    void await(std::string_view what, const std::function<bool()>& condition) const {
        if (!test::wait_until([&] { return require_capturer(), condition(); }))
            throw Error(fmt::format("After fault {} ({}), waited in vain for {}. {}", struck_.size(),
                                    struck_.empty() ? "none" : struck_.back(), what, capturer_->errors()));
    }

    /// Two times in three, the capturer is dead or cut off while `fault` happens.
    void maybe_unseen(const std::function<void()>& fault) {
        const auto absence = random_() % 3;
        if (absence == 1)
            capturer_.reset();
        if (absence == 2)
            link_.cut();
        pause_up_to(100);
        fault();
        pause_up_to(100);
        link_.heal();
        if (!capturer_)
            start_capturer();
    }

    void kill_server() {
        maybe_unseen([&] {
            primary().kill();
            primary().start();
        });
    }

    void restart_server() {
        maybe_unseen([&] { primary().restart(); });
    }

    void freeze_server() {
        primary().freeze();
        // The capturer gives a connection up after 3 s of silence.
        sleep_for(std::chrono::milliseconds(chance(3) ? 3500 : 300), {});
        primary().thaw();
    }

    void sever_link() { link_.sever_after(1 + random_() % 20'000); }

    void kill_capturer() {
        capturer_.reset();
        pause_up_to(200);
        start_capturer();
    }

    void rotate() {
        maybe_unseen([&] { primary().rotate_binlog(); });
    }

    void purge() {
        // With nothing written meanwhile, nothing is missing, and no gap may be marked.
        const bool idle = chance(4);
        if (idle)
            settle();
        maybe_unseen([&] {
            primary().rotate_binlog();
            eras_.back().purged.insert_range(archive());
            test::purge_binlogs(primary());
        });
        if (idle)
            traffic_.emplace(primary(), random_());
    }

    void reset() {
        end_era(chance(2));
        maybe_unseen([&] { test::reset_binlog(primary()); });
        begin_era();
    }

    /// The standby replicates for a moment, so it has the last GTIDs at other positions of files of the same
    /// names.
    void fail_over() {
        const demo::Server& standby = *servers_[1];
        test::reset_binlog(standby);
        const bool mariadb = standby.flavour() == demo::Flavour::Mariadb;
        standby.query(fmt::format(
            "SET GLOBAL {} = '{}'", mariadb ? "gtid_slave_pos" : "gtid_purged",
            primary().query_value(mariadb ? "SELECT @@gtid_binlog_pos" : "SELECT @@global.gtid_executed")));
        demo::replicate(standby, primary());
        end_era(chance(2));
        demo::wait_until_caught_up(standby, primary());
        standby.query(demo::in_dialect(standby.flavour(), "STOP REPLICA; RESET REPLICA ALL"));
        maybe_unseen([&] {
            link_.redirect(standby.port());
            link_.cut();
        });
        std::swap(servers_[0], servers_[1]);
        begin_era();
    }

    /// Returns the names of the files that the server has.
    std::vector<std::string> archive() const {
        std::vector<std::string> names;
        for (const auto& file : primary().binlog_files()) {
            names.push_back(file.filename());
            if (const auto link = eras_.back().archive / names.back(); !std::filesystem::exists(link))
                std::filesystem::create_hard_link(file, link);
        }
        return names;
    }

    /// The capture of this era, once it has begun.
    std::optional<log::LogCopy> copy() const {
        const auto copies = cache_.copies_of(login().route());
        return copies.size() >= eras_.size() ? std::optional(copies.back()) : std::nullopt;
    }

    void begin_era() {
        eras_.push_back({sandbox_.folder() / fmt::format("{:03}", eras_.size() + 1)});
        create_private_folder(eras_.back().archive);
        traffic_.emplace(primary(), random_());
        await("a capture of the new log", [&] {
            const auto holdings = onlooker_.holdings();
            return copy() && holdings.shown == copy() &&
                   holdings.index->bounds().end > log::TransactionNumber{};
        });
    }

    void end_era(bool settled) {
        if (settled)
            settle();
        traffic_.reset();
        archive();
        eras_.back().settled = settled;
    }

    /// Stops the writes, and waits until the capture has them all and a second window lists them.
    void settle() {
        traffic_.reset();
        await("the capture to catch up", [&] {
            const auto segments = copy()->segments();
            return !segments.empty() && segments.back().end() == mysql::binlog_end(*primary().connect());
        });
        await("the second window to list what a new one would", [&] {
            log::SegmentIndex fresh(*copy(), [](const std::string&) {});
            fresh.follow(copy()->segments(), {});
            const auto followed = onlooker_.holdings().index;
            return followed->bounds().size() == fresh.index()->bounds().size() &&
                   followed->gaps() == fresh.index()->gaps();
        });
    }

    std::mt19937 random_;
    demo::Sandbox sandbox_;
    /// The primary, then the standby.
    std::vector<demo::Server*> servers_;
    demo::Link link_;
    log::CaptureCache cache_;
    /// Another window on the same cache, which does not stream.
    log::ServerSession onlooker_;
    std::optional<ChildProcess> capturer_;
    std::optional<Traffic> traffic_;
    std::vector<Era> eras_;
    std::vector<std::string_view> struck_;
};

} // namespace

void run_trial(demo::Flavour flavour, int count, unsigned seed) {
    fmt::println("{} faults on {}, seed {}", count, demo::name_of(flavour), seed);
    Trial trial(flavour, seed);
    trial.strike(count);
    trial.print_verdict();
}

} // namespace relaylens::bench
