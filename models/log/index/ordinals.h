#pragma once

#include <concepts>
#include <cstdint>
#include <utility>

// Three ways to number a log, as types that do not mix. Like pointers, they take a distance, and two of a
// type give one.
namespace relaylens::log {

/// Counts the bytes of all indexed events as if they lay in one file, so that a transaction is one range
/// even when it spans files.
enum class EventAddress : std::uint64_t {};
/// Counts transactions from the first ever indexed. It stays the same when older ones are dropped.
enum class TransactionNumber : std::uint64_t {};
/// Counts a Listing's lines from the first ever listed. It stays the same when older ones are dropped.
enum class ListingLine : std::uint64_t {};

template <typename Type>
concept Ordinal = std::same_as<Type, EventAddress> || std::same_as<Type, TransactionNumber> ||
                  std::same_as<Type, ListingLine>;

template <Ordinal Type>
constexpr Type operator+(Type from, std::uint64_t distance) {
    return Type{std::to_underlying(from) + distance};
}

template <Ordinal Type>
constexpr Type operator-(Type from, std::uint64_t distance) {
    return Type{std::to_underlying(from) - distance};
}

template <Ordinal Type>
constexpr std::uint64_t operator-(Type to, Type from) {
    return std::to_underlying(to) - std::to_underlying(from);
}

template <Ordinal Type>
constexpr Type& operator+=(Type& ordinal, std::uint64_t distance) {
    return ordinal = ordinal + distance;
}

template <Ordinal Type>
constexpr Type& operator++(Type& ordinal) {
    return ordinal += 1;
}

/// From `first` up to, and without, `end`.
template <Ordinal Type>
struct OrdinalRange {
    Type first{}, end{};

    std::uint64_t size() const { return end - first; }
    bool contains(Type ordinal) const { return first <= ordinal && ordinal < end; }
};

using AddressRange = OrdinalRange<EventAddress>;
using TransactionRange = OrdinalRange<TransactionNumber>;
using LineRange = OrdinalRange<ListingLine>;

} // namespace relaylens::log
