#include "app/window/navigator.h"

#include "app/window/monitor_controller.h"
#include "app/window/time_bar.h"
#include "models/log/index/transaction_index.h"
#include "ui/state/server_actions.h"
#include "ui/trace/reach_strip.h"
#include "ui/trace/trace_view.h"

#include <QAction>
#include <QApplication>
#include <QBoxLayout>
#include <QMouseEvent>
#include <QScopedValueRollback>

namespace relaylens::window {

using namespace Qt::StringLiterals;
using trace::Location;

Navigator::Navigator(state::ViewState& view_state, const MonitorController& controller, Views views,
                     QWidget* parent)
    : QWidget(parent), view_state_(view_state), controller_(controller), views_(views) {
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins({});
    row->setSpacing(2);
    back_ = add_step(u"←"_s, tr("Back"), Qt::ALT | Qt::Key_Left, &trace::NavigationHistory::go_back);
    forward_ =
        add_step(u"→"_s, tr("Forward"), Qt::ALT | Qt::Key_Right, &trace::NavigationHistory::go_forward);
    announce();
    qApp->installEventFilter(this);

    connect(&view_state, &state::ViewState::action_requested, this, &Navigator::act);
    connect(&view_state, &state::ViewState::question_asked, this, &Navigator::ask);
    connect(&view_state, &state::ViewState::transaction_requested, this, &Navigator::open_transaction);
    connect(&view_state, &state::ViewState::changed, this, &Navigator::note_time);
    connect(&view_state, &state::ViewState::picked, this, [this](state::ServerKey key) {
        Location next = navigation_history_.here();
        next.selected = key;
        visit(next);
    });
    connect(&views.events, &events::EventsView::opened, this, [this] {
        Location next = navigation_history_.here();
        next.view = Events;
        next.log = streamed_server();
        next.transaction.clear();
        visit(next);
    });
    connect(&views.events, &events::EventsView::transaction_shown, this, &Navigator::note_transaction);
}

QAction* Navigator::add_step(const QString& sign, const QString& caption, const QKeySequence& keys,
                             void (trace::NavigationHistory::*step)()) {
    auto* action = new QAction(caption, this);
    action->setShortcut(keys);
    connect(action, &QAction::triggered, this, [this, step] {
        const Location left = navigation_history_.here();
        (navigation_history_.*step)();
        arrive(left);
    });
    auto* button = theme::button(sign);
    button->setObjectName("step");
    button->setAccessibleName(caption);
    button->setToolTip(u"%1 (%2)"_s.arg(caption, keys.toString(QKeySequence::NativeText)));
    connect(button, &QPushButton::clicked, action, &QAction::trigger);
    connect(action, &QAction::enabledChanged, button, &QWidget::setEnabled);
    layout()->addWidget(button);
    return action;
}

bool Navigator::eventFilter(QObject* watched, QEvent* event) {
    if (event->type() != QEvent::MouseButtonPress && event->type() != QEvent::MouseButtonDblClick)
        return false;
    const auto button = static_cast<QMouseEvent*>(event)->button();
    const auto* widget = qobject_cast<QWidget*>(watched);
    if ((button != Qt::BackButton && button != Qt::ForwardButton) || !widget || widget->window() != window())
        return false;
    (button == Qt::BackButton ? back_ : forward_)->trigger();
    return true;
}

void Navigator::go_to(View view) {
    Location next = navigation_history_.here();
    next.view = view;
    if (view == Trace)
        next.question = question_shown_;
    visit(next);
}

void Navigator::visit(const Location& location) {
    if (arriving_)
        return;
    navigation_history_.visit(location, instant_now());
    announce();
}

void Navigator::announce() {
    back_->setEnabled(navigation_history_.can_go_back());
    forward_->setEnabled(navigation_history_.can_go_forward());
    Q_EMIT moved();
}

void Navigator::arrive(const Location& left, std::uint64_t change) {
    const QScopedValueRollback guard(arriving_, true);
    const Location here = navigation_history_.here();
    if (here.time != left.time) {
        travelling_ = here.time.has_value();
        here.time ? views_.time_bar.go_to(*here.time) : views_.time_bar.return_to_live();
    }
    view_state_.select(here.selected);
    if (here.view == Trace && (here.question != question_shown_ || here.time != left.time)) {
        question_shown_ = here.question;
        views_.trace.ask(*here.question, travelling_);
    }
    if (here.view == Events && !here.transaction.empty() &&
        (here.transaction != transaction_shown_ || here.log != streamed_server())) {
        if (const auto server = here.log ? controller_.definition(*here.log) : std::nullopt)
            views_.events.open_transaction(*server, here.transaction, change);
        else if (!here.log && !views_.events.stream())
            views_.events.go_to(here.transaction);
    }
    announce();
}

void Navigator::act(state::ServerAction action, state::ServerKey key) {
    const auto* server = view_state_.find(key);
    if (const auto question = server ? state::question_for(action, *server) : std::nullopt)
        ask(*question, {});
    else if (action == state::ServerAction::ShowGtids)
        go_to(Gtids);
    else if (const auto definition = controller_.definition(key);
             definition && action == state::ServerAction::OpenEvents)
        views_.events.open_server(*definition);
}

void Navigator::ask(const trace::Question& question, std::optional<WallTime> time) {
    const Location left = navigation_history_.here();
    Location next = left;
    next.view = Trace;
    next.question = question;
    next.selected = question.server;
    next.time = time ? time : left.time;
    visit(next);
    question_shown_.reset();
    arrive(left);
}

void Navigator::open_transaction(state::ServerKey key, const std::string& place, std::uint64_t change) {
    const Location left = navigation_history_.here();
    Location next = left;
    next.view = Events;
    next.log = key;
    next.transaction = place;
    visit(next);
    transaction_shown_.clear();
    arrive(left, change);
}

void Navigator::note_time() {
    const auto time = view_state_.past().transform([](const state::Past& past) { return past.time; });
    if (std::exchange(time_shown_, time) == time && !(travelling_ && time && !arriving_))
        return;
    Location next = navigation_history_.here();
    next.time = time;
    // The history answers with the nearest moment that it has.
    if (std::exchange(travelling_, false) && time)
        navigation_history_.amend(next);
    else
        visit(next);
}

std::optional<state::ServerKey> Navigator::streamed_server() const {
    const auto stream = views_.events.stream();
    for (const auto& server : view_state_.live().servers) {
        if (const auto login = stream ? controller_.definition(server.key) : std::nullopt;
            login && login->address == stream->server.address)
            return server.alias_of.value_or(server.key);
    }
    return std::nullopt;
}

void Navigator::note_transaction(const log::IndexedTransaction* transaction, bool picked) {
    transaction_shown_.clear();
    if (!transaction)
        return views_.reach.set_transaction({});
    const auto start = transaction->place();
    const auto id = binlog::id_text(transaction->id());
    transaction_shown_ = id.empty() ? log::place_text(start) : id;
    Location next = navigation_history_.here();
    next.log = streamed_server();
    next.transaction = transaction_shown_;
    views_.reach.set_transaction(trace::TransactionPlace{
        transaction->id(), next.log, {start.file, start.position + transaction->record.size}});
    if (picked && next.view == Events)
        visit(next);
}

} // namespace relaylens::window
