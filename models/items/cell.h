#pragma once

#include "models/binlog/rows_event.h"

#include <QList>
#include <QString>
#include <QVariant>

#include <string_view>

namespace relaylens::items {

/// What one cell of an event view says and means. How that looks is up to the delegate.
struct Cell {
    enum class Ink : std::uint8_t { Normal, Muted, Good, Warning, Bad };
    enum class Face : std::uint8_t { Text, Strong, Code, Keyword };
    enum class Mark : std::uint8_t { None, Removed, Added };

    struct Span {
        QString text;
        Ink ink = Ink::Normal;
        Face face = Face::Text;
    };

    /// The role under which models offer the Cell itself.
    static constexpr int role = Qt::UserRole;

    QList<Span> spans;
    Mark mark = Mark::None;
    bool numeric = false;
    float bar = 0; ///< How much of the cell a bar fills, from 0 to 1.
    QString help;  ///< Plain text.

    QString text() const;
    static bool answers(int wanted_role) {
        return wanted_role == role || wanted_role == Qt::DisplayRole ||
               wanted_role == Qt::AccessibleDescriptionRole;
    }
    /// For a model's `data`.
    QVariant data(int wanted_role) const;
};

/// The start of any bytes, on one line and without control characters.
QString line_text(std::string_view text);

Cell number_cell(const std::string& text, Cell::Ink ink = Cell::Ink::Normal);
/// "+2", "1" or "−4". Empty for 0.
Cell rows_cell(std::uint64_t count, binlog::RowAction action);
/// For what sql::unsafe_reasons returns: "limit, uuid".
QString unsafe_text(const std::vector<std::string_view>& reasons);
/// The same in sentences.
QString unsafe_help(const std::vector<std::string_view>& reasons);

} // namespace relaylens::items
