#include "ui/board/server_actions.h"

#include "models/mysql/server_error.h"

#include <QMenu>

namespace relaylens::board {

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

} // namespace

std::vector<ServerAction> actions_for(const Board& board, const Server& server) {
    using enum ServerAction;
    if (board.past())
        return board.live().find(server.key) && server.status ? std::vector{OpenEvents, ShowGtids}
                                                              : std::vector<ServerAction>();
    switch (server.contact) {
    case replication::Contact::Connecting: return {Edit, Remove};
    case replication::Contact::Connected: return {OpenEvents, ShowGtids, Test, Edit, Remove};
    case replication::Contact::Unreachable: return {Retry, Edit, Remove};
    case replication::Contact::LoginRefused: return actions_after_refusal(server.error_code);
    case replication::Contact::Seen: return {Connect, CorrectAddress};
    case replication::Contact::Reader: break;
    }
    return {};
}

QString caption_of(ServerAction action) {
    return std::array{Board::tr("Connect"),         Board::tr("Correct address…"),
                      Board::tr("Enter password…"), Board::tr("Review certificate…"),
                      Board::tr("Try again"),       Board::tr("Events"),
                      Board::tr("GTIDs"),           Board::tr("Test grants…"),
                      Board::tr("Edit…"),           Board::tr("Remove…")}[std::to_underlying(action)];
}

void add_server_actions(QMenu& menu, Board& board, const Server& server) {
    for (const auto action : actions_for(board, server))
        menu.addAction(caption_of(action), &board,
                       [&board, action, key = server.key] { Q_EMIT board.action_requested(action, key); });
}

void pop_up_server_menu(Board& board, QWidget* parent, QPoint place) {
    if (!board.selected() || actions_for(board, *board.selected()).empty())
        return;
    auto* menu = new QMenu(parent);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    add_server_actions(*menu, board, *board.selected());
    menu->popup(place);
}

void request_first_action(Board& board, const Server& server) {
    if (const auto actions = actions_for(board, server); !actions.empty())
        Q_EMIT board.action_requested(actions.front(), server.key);
}

} // namespace relaylens::board
