#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace relaylens::log {

/// What keeps a list of logs from being one server's history, each as a sentence. GapFinder finds the gaps.
struct SequenceProblems {
    /// The first log that comes after a newer one.
    std::optional<std::string> disorder;
    /// The first that is another server's than the one before, so that their times may overlap.
    std::optional<std::string> other_server;
};

/// `logs` are as list_logs gives them. Throws Error if one is a copy of another.
SequenceProblems check_sequence(const std::vector<std::filesystem::path>& logs);

} // namespace relaylens::log
