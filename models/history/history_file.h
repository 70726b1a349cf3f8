#pragma once

#include "models/base/error.h"
#include "models/platform/io/open_file.h"

#include <SQLiteCpp/Database.h>

#include <filesystem>

// Opening a history, and putting into words what can be wrong with one.
namespace relaylens::history {

/// Another program is recording into the file.
class FileTaken : public Error {
public:
    using Error::Error;
};

/// The file's content rules it out: it is damaged, no history, or from a newer version.
class FileUnfit : public Error {
public:
    using Error::Error;
};

[[noreturn]] void throw_explained(const SQLite::Exception& failure, const std::filesystem::path& file);

/// Runs `work`, and turns SQLite's failures into an Error that names `file`, the cause and the remedy.
auto explaining(const std::filesystem::path& file, const auto& work) {
    try {
        return work();
    } catch (const SQLite::Exception& failure) {
        throw_explained(failure, file);
    }
}

/// Sees the file as it is now, and in the newest format. Changes nothing on disk. Throws Error, also if there
/// is no history yet.
SQLite::Database open_for_reading(const std::filesystem::path& file);

struct WritableFile {
    OpenFile lock;
    SQLite::Database database;
};

/// Creates the history if the file is missing or empty. Any other file is first checked without writing.
WritableFile open_for_writing(const std::filesystem::path& file);

/// Together with its write-ahead log; 0 if there is no file.
std::uint64_t size_on_disk(const std::filesystem::path& file);

} // namespace relaylens::history
