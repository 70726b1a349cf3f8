#pragma once

#include "models/platform/io/spool.h"
#include "models/recovery/script_tables.h"

namespace relaylens::recovery {

/// The selected rows as they were logged, in bounded memory, to be read again in either direction.
class ChangeSpool {
public:
    /// Views, which last until the next `read`.
    struct Entry {
        const ScriptTable* table = nullptr; ///< Null for a comment.
        binlog::RowAction action{};         ///< As logged.
        std::uint16_t rows_flags = 0;
        std::uint64_t transaction = 0;
        std::string_view bytes; ///< The stored row, or the comment.
        RowChange change;
    };

    explicit ChangeSpool(const ScriptTables& tables) : tables_(tables) {}

    /// `change_in` must give a change for the row.
    void add(const ScriptTable& table, const binlog::RowsEvent& event, const binlog::Row& row,
             std::uint64_t transaction);
    /// `position` comes back as the entry's `transaction`.
    void add_comment(std::string_view text, std::uint64_t position);

    std::size_t size() const { return size_; }
    /// Cheap for a neighbour of the last one read. Nothing may be added afterwards.
    Entry read(std::size_t index);

private:
    struct Header;
    /// Entries that are loaded together.
    struct Page {
        std::size_t first = 0;
        std::uint64_t offset = 0;
    };

    void start_entry(const Header& header);
    void load(std::size_t index);

    const ScriptTables& tables_;
    Spool spool_;
    std::size_t size_ = 0;
    std::vector<Page> pages_;

    std::size_t first_loaded_ = 0;
    std::string loaded_;
    std::vector<std::size_t> offsets_; ///< Of each entry in `loaded_`.
    binlog::RowReader reader_;
};

} // namespace relaylens::recovery
