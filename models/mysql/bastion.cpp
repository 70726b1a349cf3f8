#include "models/mysql/bastion.h"

#include "models/base/diagnostic_log.h"
#include "models/base/shell_quoting.h"
#include "models/base/text.h"
#include "models/mysql/server_error.h"
#include "models/platform/io/system_paths.h"

#include <errmsg.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <mutex>
#include <ranges>

namespace relaylens::mysql {
namespace {

/// Relative to the folder, so that ssh has no path to expand and none is too long for a socket.
constexpr const char* control_socket = "control";
constexpr std::chrono::seconds max_login(60);

const Environment without_password{{"MYSQL_PWD", std::nullopt}};

/// What names the bastion on the command line of ssh, which takes no port after a host.
std::vector<std::string> arguments_for(std::string_view destination) {
    std::string target(destination);
    if (!target.contains("]:") && std::ranges::count(target, ':') != 1)
        return {target};
    const auto colon = target.rfind(':');
    const std::string port = target.substr(colon + 1);
    target.resize(colon);
    std::erase_if(target, [](char c) { return c == '[' || c == ']'; });
    return {"-p", port, target};
}

Launch login_to(std::string_view destination, const std::filesystem::path& folder) {
    if (!find_on_path("ssh"))
        throw ServerError(own_error::ssh_refused,
                          "A bastion needs the program ssh. Install OpenSSH's client.");
    Launch ssh{.program = "ssh",
               .arguments = {"-N", "-M", "-S", control_socket},
               .environment = without_password,
               .working_folder = folder,
               .own_session = true};
    // These override the user's configuration: ask nothing, stay our child, and forward nothing else.
    for (const char* option :
         {"BatchMode=yes", "ControlPersist=no", "ClearAllForwardings=yes", "PermitLocalCommand=no",
          "LogLevel=INFO", "ConnectTimeout=10", "ServerAliveInterval=5", "ServerAliveCountMax=3"})
        ssh.arguments.append_range(std::array{"-o", option});

    ssh.arguments.append_range(arguments_for(destination));
    ssh.arguments.insert(ssh.arguments.end() - 1, "--");
    return ssh;
}

} // namespace

Bastion::Bastion(std::string destination)
    : destination_(std::move(destination)), ssh_(login_to(destination_, folder_.path())) {
    diagnostic("{}: ssh started as process {}", destination_, ssh_.id());
}

std::shared_ptr<Bastion> Bastion::reach(const std::string& destination, const std::stop_token& stop) {
    static std::mutex mutex;
    static std::map<std::string, std::weak_ptr<Bastion>> logins;
    std::unique_lock lock(mutex);
    auto bastion = logins[destination].lock();
    if (!bastion || !bastion->ssh_.running())
        logins[destination] = bastion = std::make_shared<Bastion>(destination);
    lock.unlock();

    // ssh makes its control socket once it has logged in.
    const auto deadline = std::chrono::steady_clock::now() + max_login;
    while (!exists(bastion->folder() / control_socket)) {
        bastion->throw_if_ended();
        if (std::chrono::steady_clock::now() > deadline)
            throw ServerError(CR_CONN_HOST_ERROR,
                              fmt::format("The bastion {} did not complete the login within {}.", destination,
                                          format_duration(max_login)));
        if (!sleep_for(std::chrono::milliseconds(20), stop))
            throw Cancelled();
    }
    return bastion;
}

ChildProcess Bastion::control(const std::string& command, const std::string& forward) const {
    return ChildProcess(
        {.program = "ssh",
         .arguments = {"-F", null_device, "-S", control_socket, "-O", command, "-L", forward, "bastion"},
         .environment = without_password,
         .working_folder = folder(),
         .own_session = true});
}

void Bastion::throw_if_ended() const {
    if (ssh_.running())
        return;
    const auto errors = ssh_.errors();
    const auto lines = split(errors, '\n');
    const auto said =
        lines.empty()
            ? "ssh ended without a word."
            : fmt::format("ssh says: {}",
                          fmt::join(lines | std::views::drop(std::max(std::ssize(lines) - 2, 0L)), " "));
    const auto by_hand = fmt::format(
        "ssh {}", fmt::join(arguments_for(destination_) | std::views::transform(shell_word), " "));
    if (errors.contains("Host key verification failed"))
        throw ServerError(own_error::ssh_refused,
                          fmt::format("The host key of the bastion {} is unknown or has changed. Run `{}` "
                                      "once in a terminal, and check the key there. {}",
                                      destination_, by_hand, said));
    if (errors.contains("Permission denied (") || errors.contains("Too many authentication failures"))
        throw ServerError(
            own_error::ssh_refused,
            fmt::format("The bastion {} refused the login. `{}` must work without a prompt: check "
                        "the user name, and load your key with ssh-add. {}",
                        destination_, by_hand, said));
    throw ServerError(CR_CONN_HOST_ERROR,
                      fmt::format("The bastion {} cannot be reached. {}", destination_, said));
}

} // namespace relaylens::mysql
