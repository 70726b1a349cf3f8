#include "models/history/history_file.h"

#include "models/base/text.h"
#include "models/history/schema.h"
#include "models/platform/io/child_process.h"
#include "models/platform/io/files.h"

#include <SQLiteCpp/Transaction.h>
#include <fmt/format.h>
#include <sqlite3.h>

namespace relaylens::history {
namespace {

namespace fs = std::filesystem;

constexpr int busy_timeout_ms = 1000;
constexpr std::string_view unfit_remedy =
    "It is left as it is; move it away, or name another file with --history";

/// SQLite keeps its side files next to what a link points to, and so does the lock.
fs::path real_path(const fs::path& file) {
    std::error_code failure;
    const auto real = fs::weakly_canonical(fs::absolute(file, failure), failure);
    if (failure)
        throw SystemError("Cannot open the history " + file.string(), failure);
    return real;
}

std::uint64_t size_or_zero(const fs::path& file) {
    std::error_code failure;
    const auto size = fs::file_size(file, failure);
    return failure ? 0 : size;
}

bool is_there(const fs::path& path) {
    std::error_code unreachable;
    return fs::exists(path, unreachable);
}

bool has_room(const fs::path& folder) {
    std::error_code unknown;
    return fs::space(folder, unknown).available > 1 << 20;
}

[[noreturn]] void throw_foreign(const fs::path& file) {
    throw FileUnfit(fmt::format("{} is not a Relaylens history. {}", file.string(), unfit_remedy));
}

[[noreturn]] void throw_damaged(const fs::path& file) {
    throw FileUnfit(fmt::format("The history {} is damaged. {}", file.string(), unfit_remedy));
}

/// A connection that cannot change the content, and leaves no side files behind.
SQLite::Database connect_to_look(const fs::path& file) {
    const auto real = real_path(file);
    if (const auto refusal = read_access_error(real))
        throw SystemError("Cannot open the history " + file.string(), refusal);
    // SQLite takes some very short files for empty ones, and would overwrite them.
    if (const auto size = size_or_zero(real); !fs::is_regular_file(real) || (size > 0 && size < 512))
        throw_foreign(file);

    const auto connect = [&](const std::string& name, int flags) {
        SQLite::Database database(name, flags | SQLite::OPEN_NOMUTEX, busy_timeout_ms);
        database.exec("PRAGMA query_only = ON");
        return database;
    };
    const bool has_log = is_there(real.string() + "-wal");
    if (has_log && (is_there(real.string() + "-shm") || !write_access_error(real.parent_path())))
        return connect(real, SQLite::OPEN_READONLY);
    // Reading creates the side files, and only a connection that may write removes them again.
    if (!write_access_error(real) && !write_access_error(real.parent_path()) && has_room(real.parent_path()))
        return connect(real, SQLite::OPEN_READWRITE);
    std::string uri = "file:";
    for (const unsigned char c : real.native())
        uri += c == '/' ? "/" : fmt::format("%{:02x}", c);
    // An immutable file's log would be ignored. In exclusive mode, SQLite indexes the log in memory.
    auto database = connect(uri + (has_log ? "?vfs=unix-none" : "?immutable=1"),
                            SQLite::OPEN_READONLY | SQLite::OPEN_URI);
    database.exec("PRAGMA locking_mode = EXCLUSIVE");
    return database;
}

/// 0 for a file with nothing in it. Throws FileUnfit.
int version_of(SQLite::Database& database, const fs::path& file) {
    SQLite::Statement header(database,
                             "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema) "
                             "FROM pragma_application_id, pragma_user_version");
    header.executeStep();
    const int application = header.getColumn(0);
    const int version = header.getColumn(1);
    if (application == 0 && version == 0 && header.getColumn(2).getInt() == 0)
        return 0;
    if (application != application_id || version < 1)
        throw_foreign(file);
    if (version > schema_version)
        throw FileUnfit(
            fmt::format("The history {} is from a newer Relaylens (format {}; this one knows {}). It is "
                        "left as it is; upgrade, or name another file with --history",
                        file.string(), version, schema_version));
    return version;
}

/// The lock is a file of its own, because closing any descriptor of the database would drop SQLite's locks.
OpenFile take_lock(const fs::path& file) {
    const auto lock_file = real_path(file).string() + ".lock";
    auto lock = OpenFile::lock(lock_file, Lock::ExclusiveIfFree, OpenMode::CreateIfMissing);
    if (!lock) {
        if (lock.error() != std::errc::operation_would_block)
            throw SystemError("Cannot write the history " + file.string(), lock.error());
        const auto holder = parse_number<int>(trimmed(read_file(lock_file)));
        throw FileTaken(fmt::format("Another Relaylens{} is recording to {}",
                                    holder ? fmt::format(" (process {})", *holder) : "", file.string()));
    }
    lock->write_at(0, fmt::format("{:<10}\n", this_process_id()));
    return std::move(*lock);
}

void create_if_missing(const fs::path& file) {
    const auto real = real_path(file);
    if (is_there(real))
        return;
    create_private_folder(real.parent_path());
    if (const auto created = OpenFile::try_open(real, OpenMode::CreateNew);
        !created && created.error() != std::errc::file_exists)
        throw SystemError("Cannot create the history " + file.string(), created.error());
}

} // namespace

void throw_explained(const SQLite::Exception& failure, const fs::path& file) {
    const auto cause = [&]() -> std::string {
        switch (failure.getErrorCode() & 0xff) {
        case SQLITE_NOTADB: throw_foreign(file);
        case SQLITE_CORRUPT: throw_damaged(file);
        case SQLITE_FULL: return "the disk is full; free some space";
        case SQLITE_BUSY: return "another program, such as sqlite3, has locked it; end that transaction";
        case SQLITE_READONLY: return "it or its disk is read-only";
        case SQLITE_CANTOPEN: return "check the permissions of its folder and of the files beside it";
        case SQLITE_IOERR: return "reading or writing failed; check whether the disk is full or faulty";
        default: return failure.what();
        }
    };
    throw Error(fmt::format("Cannot use the history {}: {}", file.string(), cause()));
}

SQLite::Database open_for_reading(const fs::path& file) {
    return explaining(file, [&] {
        auto database = connect_to_look(file);
        database.exec("PRAGMA temp_store = MEMORY; BEGIN");
        const int version = version_of(database, file);
        if (version == 0)
            throw Error(fmt::format("Nothing has been recorded to {} yet", file.string()));
        if (version < schema_version)
            database.exec(
                fmt::format("PRAGMA query_only = OFF; {} PRAGMA query_only = ON", stand_ins.at(version - 1)));
        return database;
    });
}

WritableFile open_for_writing(const fs::path& file) {
    // Checking a larger file would hold up recording. Damage in one is found when it is met.
    constexpr std::uint64_t checked_size = 32 << 20;

    create_if_missing(file);
    return explaining(file, [&] {
        OpenFile lock;
        {
            auto look = connect_to_look(file);
            version_of(look, file);
            if (const auto refusal = write_access_error(file))
                throw SystemError("Cannot write the history " + file.string(), refusal);
            lock = take_lock(file);
            if (size_on_disk(file) <= checked_size &&
                look.execAndGet("PRAGMA quick_check(1)").getString() != "ok")
                throw_damaged(file);
        }

        SQLite::Database database(real_path(file).string(), SQLite::OPEN_READWRITE | SQLite::OPEN_NOMUTEX,
                                  busy_timeout_ms);
        int version = version_of(database, file);
        if (std::error_code not_ours; version == 0)
            fs::permissions(file, fs::perms::owner_read | fs::perms::owner_write, not_ours);
        database.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = OFF; "
                      "PRAGMA journal_size_limit = 8000000");
        for (; version < schema_version; ++version) {
            SQLite::Transaction step(database, SQLite::TransactionBehavior::IMMEDIATE);
            database.exec(migrations[version]);
            database.exec(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", application_id,
                                      version + 1));
            step.commit();
        }
        return WritableFile{std::move(lock), std::move(database)};
    });
}

std::uint64_t size_on_disk(const fs::path& file) {
    std::error_code missing;
    const auto real = fs::canonical(file, missing);
    return missing ? 0 : size_or_zero(real) + size_or_zero(real.string() + "-wal");
}

} // namespace relaylens::history
