#pragma once

#include <compare>
#include <string_view>

namespace relaylens::replication {

enum class Severity { Advice, Warning, Critical };

/// What a fault keeps from working. Lag behind such a fault needs no finding of its own.
enum class Stops { Nothing, Receiver, Applier, Server };

/// The stable name of a finding or a check. findings/catalogue.h has them all.
struct Code {
    std::string_view name;
    Severity severity = Severity::Warning; ///< Unless its rule says otherwise.
    Stops stops = Stops::Nothing;

    bool stops_thread() const { return stops == Stops::Receiver || stops == Stops::Applier; }
    bool operator==(const Code& other) const { return name == other.name; }
    std::strong_ordering operator<=>(const Code& other) const { return name <=> other.name; }
};

} // namespace relaylens::replication
