#include "models/base/diagnostic_log.h"

#include "models/base/text.h"
#include "models/base/utf8.h"

#include <spdlog/details/log_msg_buffer.h>
#include <spdlog/logger.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/base_sink.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <algorithm>
#include <deque>
#include <map>
#include <mutex>
#include <ranges>

namespace relaylens {
namespace {

constexpr std::size_t max_recent_lines = 5000;
constexpr std::size_t max_line_bytes = 4000;

std::unique_ptr<spdlog::formatter> line_formatter(const std::string& line_end) {
    return std::make_unique<spdlog::pattern_formatter>("%Y-%m-%dT%H:%M:%S.%eZ %v",
                                                       spdlog::pattern_time_type::utc, line_end);
}

/// A ring for each format string, which a message brings as its function's name. The rings share one limit.
class RecentLines : public spdlog::sinks::base_sink<std::mutex> {
public:
    std::vector<std::string> lines() {
        std::map<std::uint64_t, spdlog::details::log_msg_buffer> in_order;
        {
            const std::scoped_lock lock(mutex_);
            for (const Ring& ring : rings_ | std::views::values)
                in_order.insert(ring.begin(), ring.end());
        }
        const auto formatter = line_formatter("");
        std::vector<std::string> texts;
        for (const auto& message : in_order | std::views::values) {
            spdlog::memory_buf_t text;
            formatter->format(message, text);
            texts.push_back(fmt::to_string(text));
        }
        return texts;
    }

protected:
    void sink_it_(const spdlog::details::log_msg& message) override {
        rings_[message.source.funcname].emplace_back(++count_, message);
        if (count_ > max_recent_lines)
            std::ranges::max_element(rings_, {}, [](const auto& entry) {
                return entry.second.size();
            })->second.pop_front();
    }
    void flush_() override {}

private:
    using Ring = std::deque<std::pair<std::uint64_t, spdlog::details::log_msg_buffer>>;

    std::map<const char*, Ring> rings_;
    std::uint64_t count_ = 0;
};

struct DiagnosticLog {
    spdlog::logger logger{"relaylens"};
    std::shared_ptr<RecentLines> recent;
};

/// Never destroyed: a cancelled login may still log while the program exits.
DiagnosticLog& diagnostic_log() {
    static auto& instance = *new DiagnosticLog;
    return instance;
}

} // namespace

void write_diagnostics_to_stderr() {
    diagnostic_log()
        .logger.sinks()
        .emplace_back(std::make_shared<spdlog::sinks::stderr_sink_mt>())
        ->set_formatter(line_formatter("\n"));
    // Where standard error is closed, there is nobody to tell.
    diagnostic_log().logger.set_error_handler([](const std::string&) {});
}

void keep_recent_diagnostics() {
    if (auto& [logger, recent] = diagnostic_log(); !recent)
        logger.sinks().push_back(recent = std::make_shared<RecentLines>());
}

bool diagnostics_enabled() {
    return !diagnostic_log().logger.sinks().empty();
}

void write_diagnostic(fmt::string_view format, fmt::format_args arguments) {
    const std::string line = printable(beginning_of(fmt::vformat(format, arguments), max_line_bytes));
    diagnostic_log().logger.log({"", 0, format.data()}, spdlog::level::info, spdlog::string_view_t(line));
}

std::vector<std::string> recent_diagnostics() {
    const auto& recent = diagnostic_log().recent;
    return recent ? recent->lines() : std::vector<std::string>();
}

} // namespace relaylens
