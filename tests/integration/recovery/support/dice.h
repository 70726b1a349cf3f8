#pragma once

#include "models/base/error.h"

#include <initializer_list>
#include <random>
#include <ranges>

namespace relaylens::test::undo {

/// Random choices that depend on the seed alone. The standard's distributions differ between libraries.
class Dice {
public:
    explicit Dice(std::uint64_t seed) : random_(seed) {}

    std::size_t below(std::size_t limit) {
        if (limit == 0)
            throw Error("There is nothing to choose from");
        return random_() % limit;
    }
    bool percent(std::size_t chance) { return below(100) < chance; }

    template <std::ranges::sized_range Range>
    auto pick(const Range& choices) {
        return *std::ranges::next(std::ranges::begin(choices), below(std::ranges::size(choices)));
    }
    template <typename Choice>
    Choice one_of(std::initializer_list<Choice> choices) {
        return pick(choices);
    }

private:
    std::mt19937_64 random_;
};

} // namespace relaylens::test::undo
