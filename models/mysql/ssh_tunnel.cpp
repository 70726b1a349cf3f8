#include "models/mysql/ssh_tunnel.h"

#include "models/base/text.h"
#include "models/mysql/bastion.h"
#include "models/mysql/server_error.h"

#include <errmsg.h>
#include <fmt/format.h>

#include <atomic>

namespace relaylens::mysql {

namespace {

/// The exit status. A cancelled request gets a moment more, or it might leave an entrance open.
std::optional<int> await(const ChildProcess& ssh, const std::stop_token& stop) {
    try {
        return ssh.wait(stop);
    } catch (const Cancelled&) {
        return ssh.wait_for(std::chrono::milliseconds(200));
    }
}

} // namespace

SshTunnel::SshTunnel(const ConnectionOptions& options, std::stop_token stop)
    : options_(options), stop_(std::move(stop)) {
    if (options.socket.find_first_of(":[]\\$%") != std::string::npos)
        throw ServerError(
            own_error::ssh_refused,
            fmt::format("ssh cannot forward to {}: it reads : [ ] \\ $ and % as syntax.", options.socket));
    bastion_ = Bastion::reach(options.ssh, stop_);
    earlier_errors_ = bastion_->errors().size();

    // The client library trusts a socket with a password in the clear, so the near end is one only if the
    // far end is.
    std::string forward;
    if (options.socket.empty()) {
        forward = fmt::format("{}:{}:{}", loopback_host, near_port_.emplace().number(), options.address());
    } else {
        static std::atomic<unsigned> sockets_made;
        near_socket_ = fmt::format("./server{}", ++sockets_made);
        forward = near_socket_ + ':' + options.socket;
    }
    if (const auto ssh = bastion_->control("forward", forward); await(ssh, stop_) != 0) {
        if (stop_.stop_requested())
            throw Cancelled();
        bastion_->throw_if_ended();
        throw ServerError(CR_CONN_HOST_ERROR, fmt::format("ssh cannot forward to {}: {}", options.route(),
                                                          trimmed(ssh.errors())));
    }
    forward_ = std::move(forward);
}

SshTunnel::~SshTunnel() {
    try {
        close_entrance();
    } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): it closes with the bastion's login.
    }
}

ConnectionOptions SshTunnel::entrance() const {
    auto near = options_;
    if (near_port_) {
        near.host = loopback_host;
        near.port = near_port_->number();
    } else {
        near.socket = bastion_->folder() / near_socket_;
    }
    return near;
}

void SshTunnel::close_entrance() {
    if (forward_.empty())
        return;
    await(bastion_->control("cancel", std::exchange(forward_, {})), stop_);
    if (!near_socket_.empty())
        std::filesystem::remove(bastion_->folder() / near_socket_);
    near_port_.reset();
}

void SshTunnel::throw_if_cause() const {
    bastion_->throw_if_ended();
    const auto errors = bastion_->errors().substr(earlier_errors_);
    constexpr std::string_view marker = "open failed: ";
    if (const auto found = errors.rfind(marker); found != errors.npos) {
        const auto rest = std::string_view(errors).substr(found + marker.size());
        throw ServerError(CR_CONN_HOST_ERROR,
                          fmt::format("The bastion {} cannot connect to {} ({}). Check the address as the "
                                      "bastion sees it, and that its sshd allows forwarding.",
                                      options_.ssh, options_.address(),
                                      trimmed(rest.substr(0, rest.find('\n')))));
    }
}

} // namespace relaylens::mysql
