#pragma once

#include "models/platform/io/open_file.h"

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace relaylens {

/// Why this process may not read, or write, `path`; nothing if it may.
std::error_code read_access_error(const std::filesystem::path& path);
std::error_code write_access_error(const std::filesystem::path& path);

/// Whether a disk, a quota or the limit on a file's size is the cause.
bool is_out_of_space(std::error_code failure);

/// From here on, files that libraries create are for their owner only.
void make_new_files_private();

/// Creates a folder for its owner only, whose path is `prefix` and six random letters or digits.
std::filesystem::path create_unique_folder(const std::filesystem::path& prefix);

/// Creates what is missing of `folder`, for its owner only.
void create_private_folder(const std::filesystem::path& folder);

/// Throws an Error if there are more than `limit` bytes.
std::string read_file(const std::filesystem::path& file, std::size_t limit = SIZE_MAX);

/// The bytes of a configuration file; empty if it does not exist. Throws Error beyond 16 MB.
std::optional<std::string> read_small_file(const std::filesystem::path& file);

/// Creates the folder of `file` and waits for an exclusive lock on it, held until the result is destroyed.
/// The file itself cannot carry the lock, since saving replaces it.
[[nodiscard]] OpenFile lock_folder_of(const std::filesystem::path& file);

using WriteBytes = std::function<void(std::string_view)>;

enum class Readers { Owner, Everyone };

/// Replaces `file` with what `produce` writes. If anything fails, the old file stays.
/// A link stays a link, and what is not a plain file, such as a device, is refused.
void replace_file(const std::filesystem::path& file, const std::function<void(const WriteBytes&)>& produce,
                  Readers readers = Readers::Owner);
void replace_file(const std::filesystem::path& file, std::string_view content,
                  Readers readers = Readers::Owner);

} // namespace relaylens
