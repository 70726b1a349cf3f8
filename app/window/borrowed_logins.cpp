#include "app/window/borrowed_logins.h"

#include "app/window/post_to.h"
#include "models/topology/graph.h"
#include "ui/state/server_actions.h"
#include "ui/theme/text.h"

#include <QApplication>

#include <algorithm>

namespace relaylens::window {

using monitor::ServerDefinition;
using state::ServerKey;
using theme::qt;

BorrowedLogins::BorrowedLogins(state::ViewState& view_state, QWidget* window,
                               std::filesystem::path settings_file)
    : view_state_(view_state), book_(window, std::move(settings_file)) {
    connect(&book_, &connect::ServerBook::added, this, &BorrowedLogins::add);
    connect(&book_, &connect::ServerBook::replaced, this, &BorrowedLogins::replace);
    connect(&book_, &connect::ServerBook::problem, this, &BorrowedLogins::problem);
    connect(&book_, &connect::ServerBook::settings_changed, this, [this](const monitor::Settings& settings) {
        loaded_ = true;
        if (monitor_)
            monitor_->set_discovery(settings.discovery);
    });

    connect(&view_state, &state::ViewState::changed, this, &BorrowedLogins::match);
    connect(&view_state, &state::ViewState::question_asked, this, &BorrowedLogins::need_for);
    connect(&view_state, &state::ViewState::transaction_requested, this,
            [this](ServerKey key, const std::string& place, std::uint64_t change) {
                need(key, [=, this] { Q_EMIT view_state_.transaction_requested(key, place, change); });
            });
    connect(&view_state, &state::ViewState::action_requested, this,
            [this](state::ServerAction action, ServerKey key) {
                const auto* server = view_state_.find(key);
                if (const auto question = server ? state::question_for(action, *server) : std::nullopt)
                    need_for(*question);
                else if (action == state::ServerAction::OpenEvents)
                    need(key, [=, this] { Q_EMIT view_state_.action_requested(action, key); });
            });
}

void BorrowedLogins::stop() {
    active_ = false;
    request_.reset();
    for (const auto& server : polled_->servers)
        monitor_->remove(server.key);
}

std::optional<ServerDefinition> BorrowedLogins::definition(ServerKey key) const {
    const auto found = matched_.find(key);
    return found == matched_.end() ? std::nullopt : std::optional(found->second);
}

void BorrowedLogins::need_for(const trace::Question& question) {
    const auto* server = view_state_.find(question.server);
    const auto* channel = server ? trace::channel_named(*server, question.channel) : nullptr;
    using Kind = trace::Question::Kind;
    auto needed = channel && question.kind != Kind::Errant ? channel->source : question.server;
    // With the transaction on show, only the replica can tell which row fails.
    if (question.kind == Kind::Stopped && !view_state_.past() && needed && definition(*needed))
        needed = question.server;
    need(needed, [this, question] { Q_EMIT view_state_.question_asked(question); });
}

void BorrowedLogins::need(std::optional<ServerKey> key, std::function<void()> repeat) {
    request_.reset();
    const auto* server = view_state_.find(key);
    if (!active_ || !server || server->identity.empty() || definition(*key))
        return;
    request_ = {*server, std::move(repeat)};
    if (monitor_)
        return;
    monitor_.emplace(std::chrono::seconds(1), [this](const monitor::SnapshotPtr& polled) {
        post_to(this, [this, polled] {
            polled_ = polled;
            pursue(*polled);
        });
    });
    book_.load();
}

void BorrowedLogins::add(const ServerDefinition& server) {
    if (active_)
        newest_ = monitor_->add(server);
}

void BorrowedLogins::replace(const ServerDefinition& before, const ServerDefinition& after) {
    for (const auto& server : polled_->servers) {
        if (monitor_->definition(server.key) == before)
            monitor_->remove(server.key);
    }
    add(after);
}

void BorrowedLogins::match() {
    if (!monitor_)
        return;
    matched_.clear();
    for (const auto* shown : {&view_state_.live(), &view_state_.snapshot()}) {
        for (const auto& recorded : shown->servers) {
            const auto same = std::ranges::find_if(polled_->servers, [&](const auto& server) {
                return server.status && !server.alias_of && server.identity == recorded.identity;
            });
            if (auto login = same == polled_->servers.end() ? std::nullopt : monitor_->definition(same->key))
                matched_.emplace(recorded.key, std::move(*login));
        }
    }
}

void BorrowedLogins::pursue(const replication::Snapshot& polled) {
    match();
    const bool all_tried = loaded_ && (!newest_ || (polled.settled && polled.find(*newest_)));
    if (!request_ || !all_tried || QApplication::activeModalWidget())
        return;
    const Request request = *request_;
    if (definition(request.server.key)) {
        Q_EMIT problem({});
        request.repeat();
    } else if (!request.asked_user) {
        ask_user(polled);
    } else {
        request_.reset();
        if (const auto* tried = newest_ ? polled.find(*newest_) : nullptr)
            Q_EMIT problem(replication::is_answering(*tried)
                               ? tr("From here, %1 is another server than the recorder's %2.")
                                     .arg(qt(tried->address), qt(request.server.name))
                               : qt(tried->problem));
    }
}

void BorrowedLogins::ask_user(const replication::Snapshot& polled) {
    request_->asked_user = true;
    const auto latest_login = newest_ ? monitor_->definition(*newest_) : std::nullopt;
    newest_.reset();
    const state::Server& wanted = request_->server;
    const auto namesake = std::ranges::find(polled.servers, wanted.name, &state::Server::name);
    if (const auto login =
            namesake == polled.servers.end() ? std::nullopt : monitor_->definition(namesake->key))
        book_.test(*login);
    else
        book_.add_recorded(wanted.name, wanted.address, latest_login);
}

} // namespace relaylens::window
