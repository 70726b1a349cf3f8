#include "models/recovery/change_spool.h"

namespace relaylens::recovery {
namespace {

constexpr std::size_t page_size = 256 << 10;
constexpr std::uint32_t no_table = ~0U;

} // namespace

/// The two bitmaps of columns follow it, and then the bytes.
struct ChangeSpool::Header {
    std::uint64_t transaction = 0;
    std::uint64_t size = 0;
    std::uint32_t table = no_table;
    std::uint32_t before_size = 0, after_size = 0;
    std::uint16_t flags = 0;
    binlog::RowAction action{};
    bool partial_json = false;
};

void ChangeSpool::start_entry(const Header& header) {
    if (pages_.empty() || spool_.size() - pages_.back().offset >= page_size)
        pages_.push_back({size_, spool_.size()});
    if (++size_ == no_table)
        throw Error("An undo script takes at most four billion rows.");
    spool_.text().append({reinterpret_cast<const char*>(&header), sizeof header});
}

void ChangeSpool::add(const ScriptTable& table, const binlog::RowsEvent& event, const binlog::Row& row,
                      std::uint64_t transaction) {
    start_entry({transaction, row.stored.size(), table.number,
                 static_cast<std::uint32_t>(event.before_columns.size()),
                 static_cast<std::uint32_t>(event.after_columns.size()), event.flags, event.action,
                 event.partial_json});
    for (const auto part : {event.before_columns, event.after_columns, row.stored})
        spool_.text().append(part);
}

void ChangeSpool::add_comment(std::string_view text, std::uint64_t position) {
    start_entry({.transaction = position, .size = text.size()});
    spool_.text().append(text);
}

void ChangeSpool::load(std::size_t index) {
    const auto next = std::ranges::upper_bound(pages_, index, {}, &Page::first);
    const Page& page = *std::prev(next);
    const auto end = next == pages_.end() ? spool_.size() : next->offset;
    first_loaded_ = page.first;
    loaded_.clear();
    loaded_.reserve(end - page.offset);
    spool_.copy(page.offset, end, [&](std::string_view piece) { loaded_ += piece; });
    offsets_.clear();
    for (std::size_t offset = 0; offset < loaded_.size();) {
        offsets_.push_back(offset);
        const auto header = binlog::load<Header>(loaded_.data() + offset);
        offset += sizeof header + header.before_size + header.after_size + header.size;
    }
}

ChangeSpool::Entry ChangeSpool::read(std::size_t index) {
    if (index - first_loaded_ >= offsets_.size())
        load(index);
    binlog::Cursor cursor(std::string_view(loaded_).substr(offsets_[index - first_loaded_]));
    const auto header = binlog::load<Header>(cursor.take(sizeof(Header)).data());
    binlog::RowsEvent event{
        .action = header.action, .flags = header.flags, .partial_json = header.partial_json};
    event.before_columns = cursor.take(header.before_size);
    event.after_columns = cursor.take(header.after_size);
    event.rows = cursor.take(header.size);
    if (header.table == no_table)
        return {.transaction = header.transaction, .bytes = event.rows};
    const ScriptTable& table = tables_.all()[header.table];
    event.table = table.sql.table.get();
    reader_.start(event);
    return {&table,       header.action,
            header.flags, header.transaction,
            event.rows,   change_in(table.sql, *reader_.next()).value()};
}

} // namespace relaylens::recovery
