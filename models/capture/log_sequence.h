#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace relaylens::capture {

/// What is amiss in a list of logs, each thing as a sentence.
struct SequenceProblems {
    /// The first log that is a copy of another, or that comes after a newer one.
    std::optional<std::string> disorder;
    /// Numbers that are left out between two logs.
    std::vector<std::string> gaps;
};

/// `logs` are as list_logs gives them.
SequenceProblems check_sequence(const std::vector<std::filesystem::path>& logs);

} // namespace relaylens::capture
