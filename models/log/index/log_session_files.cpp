#include "models/log/files/gap_finder.h"
#include "models/log/files/log_file.h"
#include "models/log/files/log_sequence.h"
#include "models/log/index/indexer.h"
#include "models/log/index/log_session.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace relaylens::log {
namespace {

using namespace std::chrono_literals;

class FileSessionReader {
public:
    explicit FileSessionReader(std::vector<std::filesystem::path> paths) : paths_(std::move(paths)) {}

    void operator()(LogSession& session, const std::stop_token& stop) {
        if (!indexer_)
            list_files(session);
        session.set_phase(SessionStatus::Phase::Indexing);
        for (; next_file_ < files_.size(); ++next_file_, position_ = LogFile::first_position, counted_ = 0) {
            try {
                const auto file = std::make_shared<const LogFile>(files_[next_file_]);
                if (file->compressed())
                    decompressed_[next_file_] = file;
                read_file(session, *file, stop);
            } catch (const Error& error) {
                indexer_->start_afresh();
                if (files_.size() == 1 && session.index()->bounds().size() == 0) {
                    position_ = LogFile::first_position;
                    throw;
                }
                session.warn(error.what());
            }
        }
    }

private:
    void list_files(LogSession& session) {
        if (std::ranges::contains(paths_, "-"))
            throw Error("Standard input cannot be browsed. Save it to a file and open that.");
        files_ = list_logs(paths_);
        if (const auto disorder = check_sequence(files_).disorder)
            session.warn(*disorder);
        std::uint64_t total = 0;
        for (const auto& file : files_) {
            std::error_code told_when_opened;
            const auto size = std::filesystem::file_size(file, told_when_opened);
            total += told_when_opened ? 0 : size;
        }
        session.update([&](SessionStatus& status) { status.byte_limit = total; });
        indexer_.emplace(*session.index(), [&session](const std::string& text) { session.warn(text); });
    }

    void read_file(LogSession& session, const LogFile& file, const std::stop_token& stop) {
        index_what_is_there(session, file, stop);
        if (file.compressed())
            file.require_sound_end(position_, true);
        while (next_file_ + 1 == files_.size()) {
            session.set_phase(SessionStatus::Phase::Watching, what_is_lacking(file));
            if (!sleep_for(100ms, stop))
                throw Cancelled();
            require_unharmed(file);
            find_new_files();
            index_what_is_there(session, file, stop);
        }
        // The next relay log may go on with the transaction.
        const auto format = file.format();
        if (format && format->relay_log && position_ == file.size())
            return;
        if (const std::string lacking = what_is_lacking(file); !lacking.empty())
            throw Error(lacking);
    }

    void index_what_is_there(LogSession& session, const LogFile& file, const std::stop_token& stop) {
        const auto on_read = [&](const Block& block) {
            find_gap(session, block);
            position_ += block.bytes.size();
            const std::uint64_t stored = file.stored_position(position_);
            session.update([&](SessionStatus& status) {
                status.bytes += stored - std::exchange(counted_, stored);
                status.byte_limit = std::max(status.byte_limit, status.bytes);
            });
        };
        indexer_->add(file, position_, on_read, stop);
        if (stop.stop_requested())
            throw Cancelled();
    }

    void find_gap(LogSession& session, const Block& block) {
        const auto index = session.index();
        if (block.position == LogFile::first_position)
            before_file_ = {
                Gap::Reason::NoFile, index->bounds().end, read_up_to_, {block.file, block.position}};
        read_up_to_ = {block.file, block.position + block.bytes.size()};
        if (const auto sentence = gaps_.add(block)) {
            session.warn(*sentence);
            auto gaps = index->gaps();
            gaps.push_back(before_file_);
            index->set_gaps(std::move(gaps));
        }
    }

    std::string what_is_lacking(const LogFile& file) const {
        try {
            file.require_sound_end(position_, true);
        } catch (const Error& damage) {
            return damage.what();
        }
        const binlog::Transaction* unfinished = indexer_->unfinished();
        if (!unfinished && position_ >= file.size())
            return {};
        return fmt::format(
            "{} ends within the {} at offset {}, which is not listed. The file was cut short, or "
            "is still being written.",
            file.name(), unfinished ? "transaction" : "event", unfinished ? unfinished->position : position_);
    }

    void require_unharmed(const LogFile& file) const {
        const bool deleted = file.deleted();
        if (std::error_code unknown; !std::filesystem::exists(file.path(), unknown))
            throw Error(file.path().string() +
                        " is gone. Its transactions are listed, but cannot be opened.");
        if (deleted)
            throw Error(file.path().string() + " has been replaced since it was opened. Open it again.");
        if (position_ > LogFile::first_position && file.size() < position_)
            throw Error(file.path().string() + " has become shorter since it was opened. Open it again.");
    }

    void find_new_files() {
        const auto now = std::chrono::steady_clock::now();
        if (now - last_listed_ < 1s)
            return;
        last_listed_ = now;
        std::vector<std::filesystem::path> listed;
        try {
            listed = list_logs({paths_.back()});
        } catch (const Error&) {
            return; // a server removes its index for a moment whenever it adds to it
        }
        if (const auto last = std::ranges::find(listed, files_.back()); last != listed.end())
            files_.insert(files_.end(), std::next(last), listed.end());
    }

    std::vector<std::filesystem::path> paths_;
    std::vector<std::filesystem::path> files_;
    std::chrono::steady_clock::time_point last_listed_;
    std::size_t next_file_ = 0;
    std::uint64_t position_ = LogFile::first_position;
    std::uint64_t counted_ = 0; ///< Of the file on disk, towards the progress.
    std::optional<Indexer> indexer_;
    GapFinder gaps_;
    Gap before_file_; ///< Where one would be.
    FilePosition read_up_to_;
    /// Kept open, so that whoever reads their transactions need not decompress them again.
    std::map<std::size_t, std::shared_ptr<const LogFile>> decompressed_;
};

} // namespace

std::unique_ptr<LogSession> browse_files(std::vector<std::filesystem::path> paths) {
    return std::make_unique<LogSession>(
        LogSession::Reader(std::in_place_type<FileSessionReader>, std::move(paths)));
}

} // namespace relaylens::log
