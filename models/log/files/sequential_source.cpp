#include "models/log/files/sequential_source.h"

#include "models/binlog/memory_fault.h"
#include "models/log/files/input_stream.h"
#include "models/log/files/log_file.h"
#include "models/log/log_framing.h"
#include "models/log/log_name.h"

namespace relaylens::log {
namespace {

class SequentialSource : public EventSource {
public:
    SequentialSource(const std::filesystem::path& path, bool is_last)
        : name_(log_name(path)), input_(path), is_last_(is_last) {}

    bool read(Block& block, const std::stop_token& stop) override {
        if (position_ == 0)
            read_magic(stop);
        std::size_t whole = 0;
        while ((whole = take_whole_events()) == 0) {
            if (!receive(stop)) {
                require_sound_tail({name_, position_, pending_.size(), pending_.view()},
                                   format_ ? &*format_ : nullptr, is_last_);
                return false;
            }
        }
        block.file = name_;
        block.position = std::exchange(position_, position_ + whole);
        std::swap(block.bytes, pending_);
        pending_.clear();
        pending_.append(block.bytes.view().substr(whole));
        block.bytes.resize(whole);
        if (block.position == LogFile::first_position)
            read_format(block);
        may_continue_ = may_be_growing(*format_, block.bytes.view());
        return true;
    }

    bool may_continue() const override { return may_continue_; }

private:
    void read_magic(const std::stop_token& stop) {
        constexpr std::size_t enough_to_tell = 1024;
        while (pending_.size() < enough_to_tell && !pending_.view().starts_with(binlog::file_magic) &&
               receive(stop)) {
        }
        if (pending_.empty())
            throw Error(input_.label() + " is empty.");
        require_log(input_.label(), pending_.view().substr(0, enough_to_tell));
        drop_magic();
    }

    void drop_magic() {
        const auto events = pending_.view().substr(std::min(pending_.size(), binlog::file_magic.size()));
        std::ranges::copy(events, pending_.data());
        pending_.resize(events.size());
        position_ = LogFile::first_position;
        format_.reset();
    }

    /// As a timestamp, the magic number would be a moment in 2028, so the header after it is checked too.
    static bool starts_next_log(binlog::Bytes bytes) {
        if (!bytes.starts_with(binlog::file_magic) ||
            bytes.size() < binlog::file_magic.size() + binlog::header_size)
            return false;
        const binlog::Event first{bytes.substr(binlog::file_magic.size())};
        return first.type() == binlog::EventType::FormatDescription &&
               first.logged_end_position() ==
                   LogFile::first_position + binlog::load<std::uint32_t>(first.bytes.data() + 9);
    }

    /// How many of the pending bytes are whole events of one log.
    std::size_t take_whole_events() {
        if (starts_next_log(pending_.view()))
            drop_magic();
        const auto bytes = pending_.view();
        if (bytes.starts_with(binlog::file_magic) &&
            bytes.size() < binlog::file_magic.size() + binlog::header_size)
            return 0;
        const auto whole = whole_events_size(name_, position_, bytes);
        std::size_t end = 0;
        while (end < whole && (end == 0 || !bytes.substr(end).starts_with(binlog::file_magic)))
            end += binlog::announced_size(bytes.substr(end));
        return end;
    }

    void read_format(const Block& first) {
        try {
            format_ = binlog::parse_format(first.bytes.view());
        } catch (const binlog::DecodeError& fault) {
            throw binlog::LogFault(name_, first.position, fault.what());
        }
    }

    /// Waits for more bytes. False at the end.
    bool receive(const std::stop_token& stop) {
        try {
            return input_.read(pending_, block_size, stop);
        } catch (const std::bad_alloc&) {
            throw binlog::memory_fault(name_, position_);
        } catch (const SystemError&) {
            throw;
        } catch (const Error& damage) {
            if (!format_)
                throw;
            throw binlog::LogFault(name_, position_, damage.what());
        }
    }

    std::string name_;
    InputStream input_;
    bool is_last_;
    ByteBuffer pending_;
    std::uint64_t position_ = 0; ///< Of `pending_`.
    std::optional<binlog::Format> format_;
    bool may_continue_ = false;
};

} // namespace

std::unique_ptr<EventSource> open_sequential(const std::filesystem::path& path, bool is_last) {
    return std::make_unique<SequentialSource>(path, is_last);
}

} // namespace relaylens::log
