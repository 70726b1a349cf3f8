#include "models/base/text.h"
#include "models/binlog/event_description.h"
#include "models/binlog/event_fields.h"
#include "models/binlog/value_text.h"
#include "models/log/files/file_source.h"
#include "models/log/filter/filter.h"
#include "models/platform/io/files.h"
#include "models/platform/io/unique_fd.h"
#include "models/recovery/script.h"
#include "models/report/changes/json_changes.h"
#include "models/report/changes/text_changes.h"
#include "tests/fuzz/targets/targets.h"
#include "tests/support/logs/logs.h"

#include <fmt/format.h>
#include <sys/mman.h>

namespace relaylens::fuzz {
namespace {

/// Without this, next to no mutation would get past the first check.
std::string with_mended_checksums(std::string_view input) {
    std::string log(input);
    for (std::size_t position = binlog::file_magic.size(); position + binlog::header_size <= log.size();) {
        const auto bytes = std::string_view(log).substr(position);
        const std::size_t size = binlog::announced_size(bytes);
        if (size > bytes.size())
            break;
        test::mend_checksum(log, {.bytes = bytes.substr(0, size), .position = position});
        position += size;
    }
    return log;
}

/// Shows a log in every way that the two programs can.
class EveryView : public binlog::Visitor {
public:
    explicit EveryView(const binlog::Decoder& decoder) : decoder_(decoder) {
        for (const bool undo : {false, true}) {
            scripts_.push_back(recovery::make_sql_script(
                {.undo = undo, .print = [](std::string_view) {}, .caution = [](std::string_view) {}}));
        }
    }

    void on_begin(const binlog::Transaction& transaction) override {
        search_.on_begin(transaction);
        write([&](auto& writer, auto& out) { writer.begin(out, transaction); });
    }
    void on_event(const binlog::Event& event) override {
        const auto& format = *decoder_.state().format;
        try {
            describe(event, format);
            for (const auto& field : fields_of(event, format)) {
                require(field.bytes.empty() || (field.bytes.begin() >= event.bytes.begin() &&
                                                field.bytes.end() <= event.bytes.end()),
                        "a field lies within its event");
            }
        } catch (const Error&) {
            require(false, "any event can be described");
        }
    }
    void on_rows(const binlog::Transaction& transaction, const binlog::RowsEvent& event) override {
        binlog::RowReader reader(event);
        while (const auto* row = reader.next()) {
            write([&](auto& writer, auto& out) { writer.row(out, transaction, event, *row); });
            for (const auto& value : row->after)
                display_text(value, 200);
        }
        count_rows(event);
        search_.on_rows(transaction, event);
    }
    void on_statement(const binlog::Transaction& transaction, const binlog::Statement& statement) override {
        write([&](auto& writer, auto& out) { writer.statement(out, transaction, statement); });
    }
    void on_end(const binlog::Transaction& transaction, binlog::Outcome outcome, std::uint64_t) override {
        write([&](auto& writer, auto& out) { writer.end(out, transaction, outcome); });
    }

private:
    void write(const auto& call) {
        TextBuffer out;
        call(*json_, out);
        if (!out.view().empty())
            require_json(out.view());
        out.clear();
        call(*text_, out);
        require(!out.view().contains('\x1b'), "text cannot steer the terminal");
        std::erase_if(scripts_, [&](auto& script) {
            try {
                call(*script, out);
                return false;
            } catch (const recovery::ScriptRefused&) {
                return true;
            }
        });
    }

    static log::Filter value_filter() {
        static const auto filter = log::Filter::parse("absent or row.id > 1e30 or row.@2 = '2001-02-03'");
        return filter;
    }

    const binlog::Decoder& decoder_;
    log::ChangeSearch search_{value_filter()};
    std::unique_ptr<log::ChangeWriter> json_ = report::json_change_writer();
    std::unique_ptr<log::ChangeWriter> text_ = report::text_change_writer(false);
    std::vector<std::unique_ptr<recovery::SqlScript>> scripts_;
};

} // namespace

void try_events(std::string_view log) try {
    const UniqueFd file(memfd_create("log", MFD_CLOEXEC));
    write_all(file.get(), with_mended_checksums(log), "the log");
    const auto source = log::open_files({fmt::format("/proc/self/fd/{}", file.get())});
    binlog::Decoder skimmer;
    binlog::Decoder decoder;
    EveryView views(decoder);
    for (log::Block block; source->read(block, {});) {
        try {
            skimmer.skim(block.run());
        } catch (const Error&) {
            skimmer.set_state({});
        }
        decoder.decode(block.run(), views);
    }
} catch (const Error&) {
    return;
}

} // namespace relaylens::fuzz
