#include "app/window/monitor_controller.h"

#include "app/window/post_to.h"
#include "models/base/text.h"
#include "models/monitor/server_address.h"
#include "ui/theme/form_dialog.h"
#include "ui/theme/text.h"

#include <QLineEdit>

namespace relaylens::window {

using namespace Qt::StringLiterals;
using monitor::ServerDefinition;
using state::Server;
using state::ServerAction;
using state::ServerKey;
using theme::qt;

namespace {

bool has_address(const Server& server) {
    return monitor::is_host(server.host) && server.port != 0;
}

/// A job may hold it for longer than the window lasts, so it keeps the storage that it writes to.
std::shared_ptr<history::Recorder> shared_recorder(const Storage& storage) {
    const auto both =
        std::make_shared<std::pair<Storage, std::optional<history::Recorder>>>(storage, std::nullopt);
    return {both, &both->second.emplace(storage.history)};
}

} // namespace

MonitorController::MonitorController(const Startup& startup, const Storage& storage,
                                     state::ViewState& view_state, QWidget* window)
    : view_state_(view_state), window_(window), argument_patterns_(startup.allowed_patterns),
      book_(window, storage.settings), recorder_(shared_recorder(storage)),
      follower_(view_state, storage.history), borrowed_(view_state, window, storage.settings),
      monitor_(
          std::chrono::seconds(1), [this](const monitor::SnapshotPtr& snapshot) { take_snapshot(snapshot); },
          storage.cache) {
    connect(&book_, &connect::ServerBook::added, this, &MonitorController::add);
    connect(&book_, &connect::ServerBook::replaced, this, &MonitorController::replace);
    connect(&book_, &connect::ServerBook::settings_changed, this, &MonitorController::apply_settings);
    connect(&book_, &connect::ServerBook::problem, this, &MonitorController::problem);
    connect(&view_state, &state::ViewState::action_requested, this, &MonitorController::act);
    connect(&view_state, &state::ViewState::connect_all_requested, this,
            &MonitorController::connect_all_seen);
    connect(&view_state, &state::ViewState::mute_requested, this, &MonitorController::mute);

    connect(&follower_, &Follower::problem, this, &MonitorController::problem);
    connect(this, &MonitorController::found_no_servers, &follower_, &Follower::start);
    connect(&borrowed_, &BorrowedLogins::problem, this, &MonitorController::problem);
    connect(this, &MonitorController::found_no_servers, &borrowed_, &BorrowedLogins::start);

    apply_settings({});
    if (startup.servers.empty() && !startup.demo) {
        const auto look = [this, saved = startup.saved_servers](const monitor::Settings& settings) {
            if (!saved || settings.servers.empty())
                Q_EMIT found_no_servers();
        };
        connect(&book_, &connect::ServerBook::settings_changed, this, look, Qt::SingleShotConnection);
    }
    book_.load(startup.servers.empty() && startup.saved_servers);
    for (const auto& server : startup.servers)
        add(server);
}

void MonitorController::take_snapshot(const monitor::SnapshotPtr& snapshot) {
    recorder_->record(*snapshot);
    // A busy window skips to the newest.
    if (!unshown_.exchange(snapshot))
        post_to(this, [this] {
            if (auto newest = unshown_.exchange(nullptr); !follower_.is_following())
                view_state_.show(std::move(newest));
        });
}

void MonitorController::add(const ServerDefinition& server) {
    borrowed_.stop();
    follower_.stop();
    monitor_.add(server);
}

std::vector<ServerDefinition> MonitorController::definitions() const {
    std::vector<ServerDefinition> servers;
    for (const auto& server : view_state_.live().servers) {
        if (auto defined = definition(server.key); defined && !server.alias_of)
            servers.push_back(std::move(*defined));
    }
    return servers;
}

void MonitorController::record_stream(const std::optional<events::EventsView::Stream>& stream) {
    if (borrowed_.active() || (stream && stream_recorder_ && stream_recorder_->follows(stream->index.get())))
        return;
    stream_recorder_.reset();
    for (const auto& server : view_state_.live().servers) {
        if (stream && stream->index && !server.identity.empty() && definition(server.key) == stream->server)
            stream_recorder_.emplace(*recorder_, stream->index, server.identity);
    }
}

void MonitorController::apply_settings(const monitor::Settings& settings) {
    auto rules = settings.discovery;
    rules.allowed.append_range(argument_patterns_);
    monitor_.set_discovery(std::move(rules));
    monitor_.set_muted(settings.muted);
    monitor_.set_thresholds(settings.thresholds);
}

void MonitorController::replace(const ServerDefinition& before, const ServerDefinition& after) {
    for (const auto& server : view_state_.live().servers) {
        if (definition(server.key) == before)
            monitor_.replace(server.key, after);
    }
}

void MonitorController::act(ServerAction action, ServerKey key) {
    if (borrowed_.active())
        return;
    const Server* server = view_state_.find(key);
    if (const auto defined = definition(key)) {
        if (action == ServerAction::Retry)
            monitor_.replace(key, *defined);
        else if (action == ServerAction::EnterPassword)
            book_.ask_password(*defined);
        else if (action == ServerAction::Test || action == ServerAction::ReviewCertificate)
            book_.test(*defined);
        else if (action == ServerAction::Edit)
            book_.edit(*defined);
        else if (action == ServerAction::Remove)
            ask_to_remove(key, *defined);
    } else if (server && server->contact == replication::Contact::Seen) {
        if (action == ServerAction::Connect && has_address(*server))
            connect_seen(*server, book_.settings().discovery);
        else
            ask_for_address(*server);
    }
}

void MonitorController::connect_seen(const Server& server, const monitor::DiscoveryRules& rules) {
    const auto witness = definition(*server.seen_by);
    if (!witness)
        return;
    const auto defined = monitor::define_seen_server(*witness, server.host, server.port, rules);
    if (!std::ranges::contains(
            connected_ | std::views::transform([this](auto key) { return definition(key); }), defined))
        connected_.push_back(monitor_.add(defined));

    // What a saved server leads to is found again at the next start, once its address is allowed.
    const auto& allowed = book_.settings().discovery.allowed;
    const bool witness_lasts =
        book_.is_saved(*witness) ||
        std::ranges::contains(allowed, witness->address, &monitor::AddressPattern::text);
    if (witness_lasts && has_address(server))
        book_.change_settings([address =
                                   host_and_port(server.host, server.port)](monitor::Settings& settings) {
            if (!std::ranges::contains(settings.discovery.allowed, address, &monitor::AddressPattern::text))
                settings.discovery.allowed.emplace_back(address);
        });
}

void MonitorController::connect_all_seen() {
    if (borrowed_.active())
        return;
    std::size_t nameless = 0;
    for (const auto* server : view_state_.servers()) {
        if (server->contact != replication::Contact::Seen)
            continue;
        if (has_address(*server))
            connect_seen(*server, book_.settings().discovery);
        else
            ++nameless;
    }
    if (nameless > 0)
        Q_EMIT problem(
            tr("No address is known for %1. Select each and choose Correct address, or set its report_host.")
                .arg(qt(format_count(nameless, "server"))));
}

void MonitorController::ask_for_address(const Server& server) {
    const Server* witness = view_state_.find(server.seen_by);
    auto* dialog =
        new theme::FormDialog(tr("Correct address"),
                              tr("Where can %1 be reached from here? The login of %2 will be sent there.")
                                  .arg(qt(server.name), qt(witness->name)),
                              tr("Connect"), window_);
    const std::string claim = host_and_port(server.host, server.port);
    auto* field = dialog->add_field(tr("Address"), has_address(server) ? qt(claim) : QString());
    field->setPlaceholderText(u"host:port"_s);
    dialog->ask([this, server, claim, field] {
        const std::string address = field->text().trimmed().toStdString();
        monitor::parse_server_address(address);
        // Many replicas claim no host at all, so such a claim cannot be what a correction is kept under.
        if (has_address(server))
            book_.change_settings(
                [=](monitor::Settings& settings) { settings.discovery.corrections[claim] = address; });
        else
            connect_seen(server, {.corrections = {{claim, address}}});
    });
}

void MonitorController::ask_to_remove(ServerKey key, const ServerDefinition& server) {
    const QString question =
        book_.is_saved(server)
            ? tr("Stop watching %1, and forget its settings and password? Its history stays.")
            : tr("Stop watching %1? Its history stays.");
    (new theme::FormDialog(tr("Remove server"), question.arg(qt(server.display_name())), tr("Remove"),
                           window_))
        ->ask([this, key, server] {
            monitor_.remove(key);
            book_.forget(server);
            const auto is_its_own = [address = server.address](const monitor::AddressPattern& pattern) {
                return pattern.text() == address;
            };
            if (std::ranges::any_of(book_.settings().discovery.allowed, is_its_own))
                book_.change_settings([is_its_own](monitor::Settings& settings) {
                    std::erase_if(settings.discovery.allowed, is_its_own);
                });
        });
}

void MonitorController::mute(ServerKey key, const std::string& code, bool muted) {
    book_.change_settings(
        [muted, finding = monitor::mute_for(*view_state_.find(key), code)](monitor::Settings& settings) {
            if (muted)
                settings.muted.insert(finding);
            else
                settings.muted.erase(finding);
        });
}

} // namespace relaylens::window
