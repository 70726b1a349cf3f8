#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace relaylens::recovery {

/// What a script's reader must know, each thing once.
class Cautions {
public:
    explicit Cautions(bool ignores_hazards) : ignores_hazards_(ignores_hazards) {}

    void add(std::string_view caution);
    /// Something that would make the script inexact. Throws Inexact, unless hazards are ignored.
    void hazard(std::string_view cause, std::string_view remedy = {});
    /// Those added since the last call.
    std::vector<std::string> take_new();

private:
    bool ignores_hazards_;
    std::vector<std::string> all_;
    std::size_t taken_ = 0;
};

} // namespace relaylens::recovery
