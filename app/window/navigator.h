#pragma once

#include "app/window/view.h"
#include "models/trace/navigation_history.h"
#include "ui/state/view_state.h"

#include <QWidget>

namespace relaylens::log {
struct IndexedTransaction;
}
namespace relaylens::events {
class EventsView;
}
namespace relaylens::tracing {
class ReachStrip;
class TraceView;
} // namespace relaylens::tracing

namespace relaylens::window {

class TimeBar;
class MonitorController;

/// Follows the views' links to each other, and remembers the way. It shows as the Back and Forward buttons.
class Navigator : public QWidget {
    Q_OBJECT

public:
    struct Views {
        TimeBar& time_bar;
        events::EventsView& events;
        tracing::ReachStrip& reach; ///< Of the transaction in `events`.
        tracing::TraceView& trace;
    };

    Navigator(state::ViewState& view_state, const MonitorController& controller, Views views,
              QWidget* parent = nullptr);

    View view() const { return static_cast<View>(navigation_history_.here().view); }
    void go_to(View view);
    /// For a menu.
    QList<QAction*> steps() const { return {back_, forward_}; }

Q_SIGNALS:
    void moved();

protected:
    /// For the mouse's own Back and Forward buttons, anywhere in the window.
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    QAction* add_step(const QString& sign, const QString& caption, const QKeySequence& keys,
                      void (trace::NavigationHistory::*step)());
    void visit(const trace::Location& location);
    /// Makes the views show where the navigation history is, coming from `left`.
    void arrive(const trace::Location& left, std::uint64_t change = 0);
    void announce();

    void act(state::ServerAction action, state::ServerKey key);
    void ask(const trace::Question& question, std::optional<WallTime> time);
    void open_transaction(state::ServerKey key, const std::string& place, std::uint64_t change);
    void note_time();
    void note_transaction(const log::IndexedTransaction* transaction, bool picked);
    std::optional<state::ServerKey> streamed_server() const;

    state::ViewState& view_state_;
    const MonitorController& controller_;
    Views views_;
    trace::NavigationHistory navigation_history_;
    QAction* back_ = nullptr;
    QAction* forward_ = nullptr;
    bool arriving_ = false;   ///< What the views report meanwhile is no move of the user's.
    bool travelling_ = false; ///< The same for the moment that the history is yet to give.
    std::optional<WallTime> time_shown_;
    std::optional<trace::Question> question_shown_;
    std::string transaction_shown_;
};

} // namespace relaylens::window
