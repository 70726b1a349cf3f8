#include "app/demo/sandbox.h"

#include <algorithm>

namespace relaylens::demo {

std::vector<Server*> Sandbox::start_all(std::vector<ServerSpec> specs) {
    std::vector<std::future<std::unique_ptr<Server>>> starting;
    for (auto& spec : specs) {
        const unsigned id = ++last_server_id_;
        if (spec.name.empty())
            spec.name = "db" + std::to_string(id);
        starting.push_back(std::async(std::launch::async, [this, spec, id] {
            return std::make_unique<Server>(spec, id, folder_ / std::to_string(id), accounts_, stop_);
        }));
    }
    std::vector<Server*> started(starting.size());
    std::ranges::transform(starting, started.begin(),
                           [&](auto& server) { return servers_.emplace_back(server.get()).get(); });
    return started;
}

} // namespace relaylens::demo
