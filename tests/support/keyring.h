#pragma once

#include "tests/support/home.h"

namespace relaylens::test {

/// A real, unlocked gnome-keyring on a session bus of its own, with its files in `home`.
class Keyring {
public:
    static bool is_installed();

    explicit Keyring(const Home& home);

    /// For DBUS_SESSION_BUS_ADDRESS.
    const std::string& bus_address() const { return bus_address_; }

    /// With no prompter on the bus, each request to unlock it is then dismissed.
    void lock() const;

private:
    std::string bus_address_;
    std::optional<ChildProcess> bus_;
    std::optional<ChildProcess> daemon_;
};

} // namespace relaylens::test
