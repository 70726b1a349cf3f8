#include "models/monitor/server_watcher.h"

#include "models/mysql/probe/poller.h"

#include <fmt/format.h>

namespace relaylens::monitor {
namespace {

using namespace std::chrono_literals;
using replication::Contact;
using replication::Obstacle;

/// Silence for this long counts as no answer, though the call itself waits longer.
constexpr Duration poll_overdue = 3s;
constexpr Duration login_overdue = 4s;
constexpr Duration first_back_off = 500ms;
constexpr Duration max_back_off = 8s;

bool expects_answer(Contact contact) {
    return contact == Contact::Connecting || contact == Contact::Connected;
}

Obstacle obstacle_in(const mysql::ServerError& error) {
    if (error.code() == mysql::own_error::binlog_stalled)
        return Obstacle::BinlogStalled;
    return error.server_busy() ? Obstacle::Busy : Obstacle::None;
}

std::shared_ptr<const replication::ServerStatus> poll(std::optional<mysql::Poller>& poller,
                                                      const mysql::ConnectionOptions& options,
                                                      const std::stop_token& stop) {
    if (poller && !poller->is_worth_replacing()) {
        const auto began = instant_now();
        try {
            return poller->poll();
        } catch (const mysql::ServerError&) {
            // A session that was killed or has timed out says nothing about the server; silence does.
            if (instant_now() - began >= poll_overdue)
                throw;
        }
    }
    return poller.emplace(options, stop).poll();
}

} // namespace

ServerWatcher::ServerWatcher(replication::ServerKey key, ServerDefinition definition, Finished finished)
    : definition_(std::move(definition)), finished_(std::move(finished)),
      server_{.key = key,
              .name = definition_.display_name(),
              .address = definition_.address,
              .host = definition_.connection.host,
              .port = definition_.connection.port},
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

bool ServerWatcher::request_poll() {
    std::unique_lock lock(mutex_);
    const auto now = instant_now();
    if (busy_since_ || server_.contact == Contact::LoginRefused || now < retry_at_)
        return false;
    busy_since_ = now;
    const bool awaited = expects_answer(server_.contact);
    lock.unlock();
    requested_.notify_one();
    return awaited;
}

replication::Server ServerWatcher::server() const {
    const std::scoped_lock lock(mutex_);
    auto server = server_;
    const auto overdue = server.contact == Contact::Connected ? poll_overdue : login_overdue;
    if (busy_since_ && expects_answer(server.contact) && instant_now() - *busy_since_ >= overdue) {
        server.contact = Contact::Unreachable;
        server.problem =
            fmt::format("{} does not answer. Check the network; the server may also be frozen or overloaded.",
                        definition_.connection.route());
    }
    return server;
}

void ServerWatcher::run(const std::stop_token& stop) {
    std::optional<mysql::Poller> poller;
    std::unique_lock lock(mutex_);
    while (requested_.wait(lock, stop, [this] { return busy_since_.has_value(); }) &&
           !stop.stop_requested()) {
        const auto before = server_.contact;
        lock.unlock();
        try {
            note_answer(poll(poller, definition_.connection, stop));
        } catch (const std::exception& failure) {
            if (stop.stop_requested())
                return;
            poller.reset();
            note_failure(failure);
        }
        finished_(before == Contact::Connecting);
        lock.lock();
    }
}

void ServerWatcher::note_answer(std::shared_ptr<const replication::ServerStatus> status) {
    const std::scoped_lock lock(mutex_);
    busy_since_.reset();
    back_off_ = {};
    server_.contact = Contact::Connected;
    server_.problem.clear();
    server_.error_code = 0;
    server_.obstacle = Obstacle::None;
    server_.status = std::move(status);
    server_.last_answer = wall_now();
}

void ServerWatcher::note_failure(const std::exception& failure) {
    const auto* from_server = dynamic_cast<const mysql::ServerError*>(&failure);
    const std::scoped_lock lock(mutex_);
    busy_since_.reset();
    back_off_ = std::clamp(2 * back_off_, first_back_off, max_back_off);
    retry_at_ = instant_now() + back_off_;
    server_.contact =
        from_server && from_server->login_refused() ? Contact::LoginRefused : Contact::Unreachable;
    server_.problem = failure.what();
    server_.error_code = from_server ? from_server->code() : 0;
    server_.obstacle = from_server ? obstacle_in(*from_server) : Obstacle::None;
}

} // namespace relaylens::monitor
