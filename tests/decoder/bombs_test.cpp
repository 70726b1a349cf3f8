#include "models/log/browse/node_detail.h"
#include "models/log/browse/transaction_search.h"
#include "models/log/index/log_session.h"
#include "tests/decoder/bombs.h"
#include "tests/support/at_home.h"
#include "tests/support/wait_until.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/resource.h>

namespace relaylens::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using Words = std::vector<std::string>;

/// Processor time, which the load of the machine does not stretch. The kernel kills what takes longer.
constexpr rlim_t max_seconds = 10;

class Bombs : public AtHome {
protected:
    void SetUp() override {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
        GTEST_SKIP() << "ASan and TSan cannot start under a memory cap.";
#endif
    }

    std::string plant(const Bomb& bomb) const {
        const auto path = write("bomb", bomb.log);
        std::filesystem::resize_file(path, bomb.log.size() + bomb.hole);
        return path;
    }

    ProcessResult run_capped(const Words& arguments, std::optional<int> input = {}) const {
        Launch launch = home.relaylens(arguments);
        launch.arguments.insert(launch.arguments.begin(),
                                {fmt::format("--data={}", memory_cap), fmt::format("--cpu={}", max_seconds),
                                 "--core=0", launch.program});
        launch.program = "prlimit";
        launch.input_fd = input;
        return run_process(launch);
    }
};

TEST_F(Bombs, EveryCommandRefusesThemWithTheirPlaceOrReadsThemWithinTheCap) {
    for (const Bomb& bomb : bombs()) {
        const auto path = plant(bomb);
        bool refused = false;
        for (const Words& command : std::vector<Words>{{"events", path},
                                                       {"events", path, "--format=json"},
                                                       {"events", path, "--format=sql"},
                                                       {"events", path, "--format=undo-sql"},
                                                       {"events", path, "--filter=not needle"},
                                                       {"summary", path}}) {
            SCOPED_TRACE(fmt::format("{}: {}", bomb.name, fmt::join(command, " ")));
            const auto result = run_capped(command);
            const bool may_pass = bomb.cause.empty() || bomb.in_value;
            const bool cannot_be_undone = result.status == 1 && result.errors.contains("the log has ") &&
                                          command.back() == "--format=undo-sql";
            if (may_pass && (result.status == 0 || cannot_be_undone))
                continue;
            refused = true;
            EXPECT_EQ(result.status, 1);
            EXPECT_THAT(result.errors, AllOf(HasSubstr("bomb, offset "), HasSubstr(bomb.cause)));
        }
        EXPECT_EQ(refused, !bomb.cause.empty()) << bomb.name;
    }
}

TEST_F(Bombs, APipeIsNoWayAroundTheLimits) {
    for (const Bomb& bomb : bombs()) {
        if (bomb.hole == 0)
            continue;
        const UniqueFd input(::open(plant(bomb).c_str(), O_RDONLY | O_CLOEXEC));
        EXPECT_THAT(run_capped({"events", "-"}, input.get()),
                    testing::FieldsAre(1, testing::_, AllOf(HasSubstr(", offset "), HasSubstr(bomb.cause))));
    }
}

TEST_F(Bombs, ADeepFilterIsRefused) {
    for (const std::string opening : {"(", "not ", "not ("}) {
        std::string filter;
        while (filter.size() < 100'000)
            filter += opening;
        EXPECT_THAT(run_capped({"events", plant(bombs().back()), "--filter", filter + "type:insert"}),
                    testing::FieldsAre(2, "", HasSubstr("at most 100 levels")));
    }
}

/// Prints what the window would say in place of a result.
void attempt(const auto& work) {
    try {
        work();
    } catch (const std::exception& failure) {
        fmt::println(stderr, "{}", failure.what());
    }
}

/// Selects a node, opens it, and goes on with its first few children and its last.
void inspect(const log::TransactionSource& source, const log::OutlineNode& node) {
    constexpr std::size_t few = 4;
    attempt([&] { log::read_detail(source, node, {}); });
    attempt([&] {
        const auto children = log::read_children(source, node, {});
        for (std::size_t index = 0; index < children.size(); ++index) {
            if (index < few || index + 1 == children.size())
                inspect(source, children[index]);
        }
    });
}

/// All that the Events view asks of the engine.
[[noreturn]] void browse_capped(const std::string& path) {
    for (const auto& [resource, most] :
         {std::pair{RLIMIT_DATA, rlim_t{memory_cap}}, {RLIMIT_CPU, max_seconds}, {RLIMIT_CORE, 0}}) {
        const rlimit limit{most, most};
        ::setrlimit(resource, &limit);
    }
    const auto session = log::browse_files({path});
    const bool settled = wait_until([&] {
        using enum log::SessionStatus::Phase;
        return session->status().phase != Opening && session->status().phase != Indexing;
    });
    fmt::println(stderr, "{}\n{}", session->status().problem, fmt::join(session->status().warnings, "\n"));
    if (const auto transaction = session->index()->find({})) {
        const log::TransactionSource source{session->index(), *transaction};
        attempt([&] { log::read_preview(source, {}); });
        attempt([&] { log::first_match(source, log::Filter::parse("needle"), {}); });
        inspect(source, log::read_outline(source, {}).root);
        fmt::println(stderr, "It is listed.");
    }
    std::_Exit(settled ? 0 : 1);
}

TEST_F(Bombs, TheWindowsIndexAndPanesRefuseThemOrReadThemWithinTheCap) {
    for (const Bomb& bomb : bombs()) {
        SCOPED_TRACE(bomb.name);
        // The panes show a damaged value as its bytes.
        const auto said = bomb.cause.empty() || bomb.in_value ? "It is listed." : bomb.cause;
        EXPECT_EXIT(browse_capped(plant(bomb)), testing::ExitedWithCode(0),
                    AllOf(HasSubstr(said), testing::Not(HasSubstr("bad_alloc"))));
    }
}

} // namespace
} // namespace relaylens::test
