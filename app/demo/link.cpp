#include "app/demo/link.h"

#include <array>
#include <vector>

namespace relaylens::demo {
namespace {

constexpr std::size_t narrow_block = 400;
constexpr std::chrono::milliseconds narrow_pause(20);

} // namespace

Link::Link(std::uint16_t target_port) : target_port_(target_port) {
    heal();
}

void Link::stall() {
    const std::scoped_lock lock(control_);
    forwarder_ = {};
}

void Link::cut() {
    const std::scoped_lock lock(control_);
    forwarder_ = {};
    listener_ = {};
    circuits_.clear();
}

void Link::heal() {
    const std::scoped_lock lock(control_);
    narrow_ = false;
    if (!listener_)
        listener_ = port_.listen();
    if (!forwarder_.joinable())
        forwarder_ = std::jthread([this](const std::stop_token& stop) { forward(stop); });
}

/// Moves what can be moved without blocking. Returns false once the connection has ended.
bool Link::pass_bytes(End& from, End& to, std::atomic<std::size_t>* allowance) const {
    if (to.unsent.empty()) {
        std::array<char, 65536> block;
        const auto received = try_receive(from.socket, {block.data(), narrow_ ? narrow_block : block.size()});
        if (received.value_or(0) == 0)
            return received.has_value();
        to.unsent.assign(block.data(), *received);
    }
    const std::size_t allowed = allowance ? allowance->load() : 0;
    const std::size_t size = allowed == 0 ? to.unsent.size() : std::min(allowed, to.unsent.size());
    const auto sent = try_send(to.socket, {to.unsent.data(), size});
    if (!sent)
        return false;
    to.unsent.erase(0, *sent);
    return allowed == 0 || (*allowance -= *sent) != 0;
}

void Link::forward(const std::stop_token& stop) {
    while (true) {
        std::vector<AwaitedSocket> awaited{{&listener_}};
        const auto await_passage = [&](const End& from, const End& to) {
            awaited.push_back(to.unsent.empty() ? AwaitedSocket{&from.socket}
                                                : AwaitedSocket{.socket = &to.socket, .to_send = true});
        };
        for (const auto& [client, server] : circuits_) {
            await_passage(client, server);
            await_passage(server, client);
        }
        if (narrow_)
            std::this_thread::sleep_for(narrow_pause);
        wait_for_sockets(awaited, stop);
        if (stop.stop_requested())
            return;

        circuits_.remove_if([this](Circuit& circuit) {
            auto& [client, server] = circuit;
            return !pass_bytes(server, client, &bytes_until_severed_) || !pass_bytes(client, server);
        });
        if (awaited.front().ready) {
            UniqueFd client = accept_client(listener_);
            if (auto server = connect_to_loopback(target_port_); client && server)
                circuits_.push_back({End{std::move(client)}, End{std::move(server)}});
        }
    }
}

} // namespace relaylens::demo
