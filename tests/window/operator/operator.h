#pragma once

#include "app/window/main_window.h"
#include "tests/window/driving/driving.h"
#include "ui/charts/plot.h"

namespace relaylens::test {

/// The real window, and a person in front of it.
class Operator {
public:
    explicit Operator(const window::Startup& startup = {});

    /// Null if the topology has none of that name.
    const state::Server* server(std::string_view name) const;
    /// As its card words it. Empty if there is no card.
    QString state_of(std::string_view name) const;
    /// Clicks its card, once there is one.
    void select(std::string_view name);

    /// The text of these panels.
    QString details() const;
    QString findings() const;
    /// The panel's item for a finding, once there is one.
    QWidget& finding(std::string_view code) const;
    /// The points that the chart draws for a replica.
    std::vector<history::LagPoint> charted(std::string_view name) const;
    Duration highest_charted(std::string_view name) const;

    /// Once the window has gone, what it was saving is finished, as at the program's end.
    struct Quit {
        ~Quit() { items::wait_for_jobs(); }
    } quit;
    window::MainWindow window;
};

} // namespace relaylens::test
