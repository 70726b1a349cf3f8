#include "models/history/stored_facts.h"

#include "models/base/error.h"
#include "models/sql/masking.h"

#include <boost/core/type_name.hpp>
#include <boost/mp11/algorithm.hpp>
#include <boost/pfr.hpp>
#include <nlohmann/json.hpp>

#include <ranges>

namespace relaylens::history {
namespace {

using Json = nlohmann::json;

template <typename Value, template <typename...> typename Template>
constexpr bool is_a = false;
template <template <typename...> typename Template, typename... Arguments>
constexpr bool is_a<Template<Arguments...>, Template> = true;

template <typename Value>
constexpr bool is_plain = std::is_scalar_v<Value> || std::is_same_v<Value, std::string>;
/// A repair's status is that of its moment, which has tables of its own.
template <typename Value>
constexpr bool is_left_out = std::is_same_v<Value, std::shared_ptr<const replication::ServerStatus>>;

template <typename Struct>
const std::string& tag_of() {
    static const std::string tag = [] {
        const auto name = boost::core::type_name<Struct>();
        return name.substr(name.rfind(':') + 1);
    }();
    return tag;
}

template <typename Value>
Json encoded(const Value& value);

Json fields_of(const auto& value) {
    auto fields = Json::object();
    boost::pfr::for_each_field_with_name(
        value, [&](std::string_view name, const auto& field) { fields[name] = encoded(field); });
    return fields;
}

/// A field that has its default is left out.
template <typename Value>
Json encoded(const Value& value) {
    if constexpr (is_plain<Value>) {
        return value;
    } else if constexpr (std::is_same_v<Value, replication::ServerText>) {
        return sql::mask_message(value.text);
    } else if constexpr (std::is_same_v<Value, Duration>) {
        return std::chrono::microseconds(value).count();
    } else if constexpr (std::is_same_v<Value, gtid::GtidSet>) {
        return value.text();
    } else if constexpr (is_left_out<Value>) {
        return nullptr;
    } else if constexpr (is_a<Value, std::optional> || is_a<Value, std::shared_ptr>) {
        return value ? encoded(*value) : Json();
    } else if constexpr (is_a<Value, std::variant>) {
        return std::visit([]<typename Struct>(
                              const Struct& one) { return Json::object({{tag_of<Struct>(), encoded(one)}}); },
                          value);
    } else if constexpr (std::ranges::range<Value>) {
        auto list = Json::array();
        for (const auto& item : value)
            list.push_back(encoded(item));
        return list;
    } else {
        static const Json defaults = fields_of(Value());
        auto fields = fields_of(value);
        for (const auto& [name, usual] : defaults.items()) {
            if (fields[name] == usual)
                fields.erase(name);
        }
        return fields;
    }
}

/// A field that is absent keeps its default. Throws.
template <typename Value>
void decode(const Json& json, Value& value) {
    if constexpr (is_plain<Value>) {
        json.get_to(value);
    } else if constexpr (std::is_same_v<Value, replication::ServerText>) {
        json.get_to(value.text);
    } else if constexpr (std::is_same_v<Value, Duration>) {
        value = std::chrono::microseconds(json.get<std::int64_t>());
    } else if constexpr (std::is_same_v<Value, gtid::GtidSet>) {
        value = gtid::GtidSet::parse(json.get<std::string>());
    } else if constexpr (is_left_out<Value>) {
        value.reset();
    } else if constexpr (is_a<Value, std::optional>) {
        decode(json, value.emplace());
    } else if constexpr (is_a<Value, std::shared_ptr>) {
        auto made = std::make_shared<std::remove_const_t<typename Value::element_type>>();
        decode(json, *made);
        value = std::move(made);
    } else if constexpr (is_a<Value, std::variant>) {
        bool known = false;
        boost::mp11::mp_for_each<boost::mp11::mp_transform<std::type_identity, Value>>(
            [&]<typename Struct>(std::type_identity<Struct> /*type*/) {
                if (const auto fields = json.find(tag_of<Struct>()); fields != json.end()) {
                    decode(*fields, value.template emplace<Struct>());
                    known = true;
                }
            });
        if (!known)
            throw Error("unknown facts");
    } else if constexpr (std::ranges::range<Value>) {
        for (const auto& item : json)
            decode(item, value.emplace_back());
    } else {
        boost::pfr::for_each_field_with_name(value, [&](std::string_view name, auto& field) {
            if (const auto stored = json.find(name); stored != json.end())
                decode(*stored, field);
        });
    }
}

std::string text_of(const Json& json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

bool parse_into(const std::string& text, auto& value) try {
    if (!text.empty())
        decode(Json::parse(text), value);
    return !text.empty();
} catch (const std::exception&) {
    return false;
}

} // namespace

std::string facts_text(const replication::FindingDetails& details) {
    return text_of(encoded(details));
}

std::string facts_text(const replication::Diagnosis& diagnosis) {
    return text_of(encoded(diagnosis));
}

bool parse_facts(const std::string& text, replication::FindingDetails& details) {
    return parse_into(text, details);
}

bool parse_facts(const std::string& text, replication::Diagnosis& diagnosis) {
    return parse_into(text, diagnosis);
}

} // namespace relaylens::history
