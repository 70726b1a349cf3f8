#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace relaylens {

std::filesystem::path home_folder();

enum class UserFolder { Config, Data, Cache };

/// Our folder under the XDG folder of that kind. It may not exist yet.
std::filesystem::path user_folder(UserFolder kind);

/// Creates what is missing of `folder`, for its owner only.
void create_private_folder(const std::filesystem::path& folder);

/// Throws an Error if there are more than `limit` bytes.
std::string read_file(const std::filesystem::path& file, std::size_t limit = SIZE_MAX);

/// Writes all of `bytes`, or throws an Error that calls the target `name`.
void write_all(int fd, std::string_view bytes, std::string_view name);

using WriteBytes = std::function<void(std::string_view)>;

enum class Readers { Owner, Everyone };

/// Replaces `file` with what `produce` writes. If anything fails, the old file stays.
/// A link stays a link, and what is not a plain file, such as a device, is refused.
void replace_file(const std::filesystem::path& file, const std::function<void(const WriteBytes&)>& produce,
                  Readers readers = Readers::Owner);
void replace_file(const std::filesystem::path& file, std::string_view content,
                  Readers readers = Readers::Owner);

} // namespace relaylens
