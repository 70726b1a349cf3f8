#pragma once

#include "ui/state/view_state.h"

class QMenu;

namespace relaylens::state {

/// What can be done with a server in its present state, the most likely first.
std::vector<ServerAction> actions_for(const ViewState& view_state, const Server& server);
QString caption_of(ServerAction action);
/// Whether it leaves the watched servers and their logins as they are.
bool only_looks(ServerAction action);
/// Empty for an action that asks none.
std::optional<trace::Question> question_for(ServerAction action, const Server& server);

void add_server_actions(QMenu& menu, ViewState& view_state, const Server& server);
/// For the selected server, at a place on the screen.
void pop_up_server_menu(ViewState& view_state, QWidget* parent, QPoint place);
/// What a double click or Enter does.
void request_first_action(ViewState& view_state, const Server& server);

} // namespace relaylens::state
