#pragma once

#include "ui/board/board.h"

class QMenu;

namespace relaylens::board {

/// What can be done with a server in its present state, the most likely first.
std::vector<ServerAction> actions_for(const Board& board, const Server& server);
QString caption_of(ServerAction action);
/// Whether it leaves the watched servers and their logins as they are.
bool only_looks(ServerAction action);
/// Empty for an action that asks none.
std::optional<trace::Question> question_for(ServerAction action, const Server& server);

void add_server_actions(QMenu& menu, Board& board, const Server& server);
/// For the selected server, at a place on the screen.
void pop_up_server_menu(Board& board, QWidget* parent, QPoint place);
/// What a double click or Enter does.
void request_first_action(Board& board, const Server& server);

} // namespace relaylens::board
