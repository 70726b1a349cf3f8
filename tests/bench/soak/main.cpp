#include "models/base/instant.h"
#include "models/log/cache/capture_cache.h"
#include "models/log/index/transaction_index.h"
#include "models/platform/io/files.h"
#include "models/platform/io/user.h"
#include "tests/bench/soak/footprint.h"
#include "tests/support/home.h"
#include "tests/window/operator/operator.h"
#include "ui/state/server_actions.h"

#include <QApplication>
#include <QTableView>
#include <fmt/format.h>

namespace relaylens::test {
namespace {

using namespace std::chrono_literals;
using demo::Incident;

/// Just above the demo's huge transaction, so that the cache fills early and drops files from then on.
constexpr std::uint64_t soak_quota = 8 << 20;
constexpr Duration time_per_incident = 1min;

struct Drill {
    Incident incident;
    const char* replica;
    state::ServerAction question;
};

constexpr std::array<Drill, 5> drills{{
    {Incident::HugeTransaction, "orders-3", state::ServerAction::WeighWorkers},
    {Incident::ReplicaLock, "orders-3", state::ServerAction::WhyBehind},
    {Incident::DuplicateKey, "reports", state::ServerAction::WhyStopped},
    {Incident::StalledLink, "orders-2", state::ServerAction::WhyBehind},
    {Incident::ErrantWrite, "reports", state::ServerAction::ShowErrant},
}};

class Soak {
public:
    Soak() {
        user_.window.resize(1280, 720);
        user_.select("orders-1");
        await("the servers", [&] { return in_sync(); });
        click_menu(user_.window, "Servers", "Events");
        events_ = &find<events::EventsView>(user_.window);
    }

    bool run(Duration length) {
        const auto start = instant_now();
        for (std::size_t turn = 0; instant_now() - start < length; ++turn) {
            const auto next = instant_now() + time_per_incident;
            const Drill& drill = drills[turn % drills.size()];
            go_through(drill);
            do
                tour();
            while (instant_now() < next);
            fmt::print("{:>12}  {:<18} ", format_duration(instant_now() - start),
                       demo::incidents[std::to_underlying(drill.incident)].title);
            print_footprint(samples_.back());
            std::fflush(stdout);
        }
        if (!events_->status_text().startsWith(u"Streaming from"))
            throw Error("The stream has ended: " + events_->status_text().toStdString());
        fmt::println("{}", events_->status_text().toStdString());
        return is_flat(samples_);
    }

private:
    void await(std::string_view what, const std::function<bool()>& condition) const {
        if (!QTest::qWaitFor(condition, 10min))
            throw Error(fmt::format("Gave up waiting for {}: {}", what, user_.findings().toStdString()));
    }

    bool in_sync() const {
        return std::ranges::all_of(std::array{"orders-2", "orders-3", "reports"},
                                   [&](const char* name) { return user_.state_of(name) == u"in sync"; });
    }

    void go_through(const Drill& drill) {
        click_button(user_.window, "Overview");
        user_.select(drill.replica);
        demo_.stage(drill.incident);
        await("the incident", [&] {
            return std::ranges::contains(
                state::actions_for(user_.window.view_state(), *user_.server(drill.replica)), drill.question);
        });
        click_menu(user_.window, "Servers", state::caption_of(drill.question));
        QTest::qWait(5s);
        tour();
        if (!demo::incidents[std::to_underlying(drill.incident)].ends_by_itself)
            demo_.heal(drill.incident);
        await("the cure",
              [&] { return demo_.status(drill.incident).phase == demo::Phase::Idle && in_sync(); });
    }

    void tour() {
        for (const char* view : {"Events", "Activity", "GTIDs", "Readiness", "Overview"}) {
            click_button(user_.window, view);
            QTest::qWait(1s);
            if (auto* list = look_for<QTableView>(user_.window, "transactionTable"))
                click_row(*list, list->model()->index(list->model()->rowCount() * 9 / 10, 0));
            QTest::qWait(1s);
            const auto index = events_->stream().value().index;
            samples_.push_back(Footprint::now(index ? static_cast<std::int64_t>(index->bounds().size()) : 0));
        }
    }

    demo::Demo demo_{{}, {.spike_after = {}}};
    Operator user_{{.servers = demo_.servers()}};
    events::EventsView* events_ = nullptr;
    std::vector<Footprint> samples_;
};

} // namespace
} // namespace relaylens::test

int main(int argc, char** argv) {
    using namespace relaylens;
    try {
        test::Home home;
        home.move_in();
        const QApplication application(argc, argv);
        theme::apply();
        const auto length = parse_duration(QApplication::arguments().value(1).toStdString());
        log::CaptureCache(user_folder(UserFolder::Cache), user_folder(UserFolder::Config) / "cache-quota")
            .set_quota(test::soak_quota);
        return test::Soak().run(length) ? 0 : 1;
    } catch (const std::exception& failure) {
        fmt::print(stderr, "{}\n", failure.what());
        return 1;
    }
}
