#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

namespace relaylens::report {

using Json = nlohmann::ordered_json;

template <typename Value>
Json or_null(const std::optional<Value>& value) {
    return value ? Json(*value) : Json();
}

inline Json or_null(const std::string& text) {
    return text.empty() ? Json() : Json(text);
}

/// On one line, unless it has an `indent`. Servers' texts quote bytes that need not be UTF-8.
inline std::string json_text(const Json& json, int indent = -1) {
    return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

} // namespace relaylens::report
