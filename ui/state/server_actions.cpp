#include "ui/state/server_actions.h"

#include "models/mysql/server_error.h"
#include "models/topology/progress.h"
#include "ui/state/appearance.h"

#include <QMenu>

namespace relaylens::state {

namespace {

std::vector<ServerAction> actions_after_refusal(unsigned error_code) {
    using enum ServerAction;
    switch (error_code) {
    case mysql::own_error::certificate_changed: return {ReviewCertificate, Retry, Edit, Remove};
    case mysql::own_error::tls_refused:
    case mysql::own_error::tls_too_old:
    case mysql::own_error::ssh_refused: return {Edit, Retry, Remove};
    default: return {EnterPassword, Retry, Edit, Remove};
    }
}

/// What its state makes one ask comes first.
std::vector<ServerAction> ways_to_look_into(const Server& server) {
    using enum ServerAction;
    std::vector<ServerAction> actions;
    if (const auto question = trace::question_about(server))
        actions.push_back(question->kind == trace::Question::Kind::Stopped ? WhyStopped : WhyBehind);
    const bool asks_why = !actions.empty();
    actions.append_range(std::array{OpenEvents, ShowGtids});
    if (has_errant(server))
        actions.insert(asks_why ? actions.end() : actions.begin(), ShowErrant);
    return actions;
}

} // namespace

std::vector<ServerAction> actions_for(const ViewState& view_state, const Server& server) {
    using enum ServerAction;
    if (view_state.past())
        return view_state.live().find(server.key) && server.status ? ways_to_look_into(server)
                                                                   : std::vector<ServerAction>();
    switch (server.contact) {
    case replication::Contact::Connecting: return {Edit, Remove};
    case replication::Contact::Connected: {
        auto actions = ways_to_look_into(server);
        if (!server.channels.empty())
            actions.push_back(WeighWorkers);
        actions.append_range(std::array{Test, Edit, Remove});
        return actions;
    }
    case replication::Contact::Unreachable: return {Retry, Edit, Remove};
    case replication::Contact::LoginRefused: return actions_after_refusal(server.error_code);
    case replication::Contact::Seen: return {Connect, CorrectAddress};
    case replication::Contact::Reader: break;
    }
    return {};
}

QString caption_of(ServerAction action) {
    return std::array{ViewState::tr("Connect"),
                      ViewState::tr("Correct address…"),
                      ViewState::tr("Enter password…"),
                      ViewState::tr("Review certificate…"),
                      ViewState::tr("Try again"),
                      ViewState::tr("Why is it behind?"),
                      ViewState::tr("Why did it stop?"),
                      ViewState::tr("What is errant?"),
                      ViewState::tr("Events"),
                      ViewState::tr("GTIDs"),
                      ViewState::tr("Would more workers help?"),
                      ViewState::tr("Test grants…"),
                      ViewState::tr("Edit…"),
                      ViewState::tr("Remove…")}[std::to_underlying(action)];
}

bool only_looks(ServerAction action) {
    using enum ServerAction;
    return std::ranges::contains(
        std::array{WhyBehind, WhyStopped, ShowErrant, OpenEvents, ShowGtids, WeighWorkers}, action);
}

std::optional<trace::Question> question_for(ServerAction action, const Server& server) {
    using Kind = trace::Question::Kind;
    switch (action) {
    case ServerAction::WhyBehind:
    case ServerAction::WhyStopped: return trace::question_about(server);
    case ServerAction::ShowErrant: return trace::Question{Kind::Errant, server.key};
    case ServerAction::WeighWorkers:
        if (const auto* channel = worst_channel(server))
            return trace::Question{Kind::Workers, server.key, channel->status.name};
        return std::nullopt;
    default: return std::nullopt;
    }
}

void add_server_actions(QMenu& menu, ViewState& view_state, const Server& server) {
    for (const auto action : actions_for(view_state, server))
        menu.addAction(caption_of(action), &view_state, [&view_state, action, key = server.key] {
            Q_EMIT view_state.action_requested(action, key);
        });
}

void pop_up_server_menu(ViewState& view_state, QWidget* parent, QPoint place) {
    if (!view_state.selected() || actions_for(view_state, *view_state.selected()).empty())
        return;
    auto* menu = new QMenu(parent);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    add_server_actions(*menu, view_state, *view_state.selected());
    menu->popup(place);
}

void request_first_action(ViewState& view_state, const Server& server) {
    if (const auto actions = actions_for(view_state, server); !actions.empty())
        Q_EMIT view_state.action_requested(actions.front(), server.key);
}

} // namespace relaylens::state
