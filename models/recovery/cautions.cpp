#include "models/recovery/cautions.h"

#include "models/base/text.h"
#include "models/recovery/literal.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace relaylens::recovery {

void Cautions::add(std::string_view caution) {
    constexpr std::size_t max_cautions = 100;
    if (all_.size() > max_cautions)
        return;
    if (auto text = printable(caution); !std::ranges::contains(all_, text))
        all_.push_back(all_.size() < max_cautions ? std::move(text) : "More cautions are left out.");
}

void Cautions::hazard(std::string_view cause, std::string_view remedy) {
    if (!ignores_hazards_)
        throw Inexact(fmt::format("{}. {}{}dd --ignore-side-effects to get the script anyway",
                                  printable(cause), remedy, remedy.empty() ? "A" : ", or a"));
    add(fmt::format("Ignored: {}.", cause));
}

std::vector<std::string> Cautions::take_new() {
    return {all_.begin() + static_cast<std::ptrdiff_t>(std::exchange(taken_, all_.size())), all_.end()};
}

} // namespace relaylens::recovery
