#pragma once

#include <cstdint>

namespace relaylens::log {

/// Takes `more` into `hash`, so that each bit of either bears on all bits of the result.
constexpr std::uint64_t mixed(std::uint64_t hash, std::uint64_t more) {
    constexpr std::uint64_t odd = 0x9e3779b97f4a7c15;
    hash = (hash * odd + more) * odd;
    hash = (hash ^ hash >> 32) * odd;
    return hash ^ hash >> 29;
}

} // namespace relaylens::log
