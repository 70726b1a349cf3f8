#include "tests/support/keyring.h"

#include "models/base/error.h"
#include "models/platform/io/files.h"
#include "tests/support/wait_until.h"

#include <fmt/format.h>

namespace relaylens::test {

bool Keyring::is_installed() {
    return find_on_path("dbus-daemon") && find_on_path("dbus-send") && find_on_path("gnome-keyring-daemon");
}

Keyring::Keyring(const Home& home) : bus_address_("unix:path=" + (home / "bus").string()) {
    // With no service folders, this bus starts no program by itself.
    replace_file(home / "bus.conf", fmt::format(R"(<busconfig><type>session</type><listen>{}</listen>
        <policy context="default"><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy>
        </busconfig>)",
                                                bus_address_));
    bus_.emplace(Launch{
        .program = "dbus-daemon",
        .arguments = {"--nofork", "--print-address", "--config-file=" + (home / "bus.conf").string()}});
    if (!wait_until([&] { return !bus_->output().empty(); }))
        throw Error("dbus-daemon did not start: " + bus_->errors());

    auto environment = home.relaylens({}).environment;
    environment["DBUS_SESSION_BUS_ADDRESS"] = bus_address_;
    environment["XDG_RUNTIME_DIR"] = home.path();
    environment["GNOME_KEYRING_CONTROL"] = std::nullopt;
    daemon_.emplace(Launch{.program = "gnome-keyring-daemon",
                           .arguments = {"--foreground", "--unlock", "--components=secrets"},
                           .environment = environment,
                           .input = "keyring password"});
    const Launch ask{.program = "dbus-send",
                     .arguments = {"--print-reply", "--dest=org.freedesktop.secrets",
                                   "/org/freedesktop/secrets", "org.freedesktop.Secret.Service.ReadAlias",
                                   "string:default"},
                     .environment = environment};
    if (!wait_until([&] { return run_process(ask).output.contains("/collection/"); }))
        throw Error("gnome-keyring did not start: " + daemon_->errors());
}

void Keyring::lock() const {
    const auto result =
        run_process({.program = "dbus-send",
                     .arguments = {"--print-reply", "--bus=" + bus_address_, "--dest=org.freedesktop.secrets",
                                   "/org/freedesktop/secrets", "org.freedesktop.Secret.Service.Lock",
                                   "array:objpath:/org/freedesktop/secrets/aliases/default"}});
    if (result.status != 0)
        throw Error("The keyring did not lock: " + result.errors);
}

} // namespace relaylens::test
