#include "models/history/stored_words.h"

#include "models/topology/wording.h"

#include <utility>

namespace relaylens::history {
namespace {

using namespace replication;

template <typename Enum>
std::optional<Enum> named(std::string_view word, Enum last, const auto& word_of) {
    for (int value = 0; value <= std::to_underlying(last); ++value) {
        if (word_of(static_cast<Enum>(value)) == word)
            return static_cast<Enum>(value);
    }
    return std::nullopt;
}

constexpr auto usual_word = [](auto value) { return name_of(value); };

} // namespace

std::string word_for(Contact contact) {
    switch (contact) {
    case Contact::Connecting: return "connecting";
    case Contact::Connected: return "connected";
    case Contact::Unreachable: return "unreachable";
    case Contact::LoginRefused: return "refused";
    case Contact::Seen: return "seen";
    case Contact::Reader: return "reader";
    }
    std::unreachable();
}

Contact contact_named(std::string_view word) {
    return named(word, Contact::Reader, word_for).value_or(Contact::Unreachable);
}

Health health_named(std::string_view word) {
    return named(word, Health::Error, usual_word).value_or(Health::Unknown);
}

ThreadState thread_state_named(std::string_view word) {
    return named(word, ThreadState::Error, usual_word).value_or(ThreadState::Stopped);
}

Severity severity_named(std::string_view word) {
    return named(word, Severity::Critical, usual_word).value_or(Severity::Warning);
}

} // namespace relaylens::history
