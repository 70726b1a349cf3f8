#pragma once

#include <chrono>
#include <functional>

namespace relaylens::test {

/// Polls `condition`, and returns whether it came true in time. The default is generous, for loaded
/// machines. It runs no Qt event loop: a test that needs one uses QTRY_VERIFY.
[[nodiscard]] bool wait_until(const std::function<bool()>& condition,
                              std::chrono::milliseconds timeout = std::chrono::seconds(60));

} // namespace relaylens::test
