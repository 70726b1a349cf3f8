#include "models/items/detail_model.h"

#include "models/base/text.h"
#include "models/base/utf8.h"

#include <algorithm>

namespace relaylens::items {
namespace {

using namespace Qt::StringLiterals;
using binlog::RowAction;
using log::EventDetail;
using log::RowDetail;
using log::RowGrid;

enum RowColumn { NameColumn, TypeColumn, FirstValueColumn };

/// Absent, NULL and empty must look different, from each other and from text that spells them.
Cell::Span value_span(const log::ShownValue& value, std::size_t skipped = 0) {
    using enum binlog::Value::State;
    if (value.state == Absent)
        return {DetailModel::tr("not logged"), Cell::Ink::Muted, Cell::Face::Keyword};
    if (value.state == Null)
        return {u"NULL"_s, Cell::Ink::Normal, Cell::Face::Keyword};
    if (value.text.empty())
        return {DetailModel::tr("empty"), Cell::Ink::Muted, Cell::Face::Keyword};
    constexpr std::size_t wider_than_a_screen = 400;
    const QString text = QString::fromStdString((skipped > 0 ? "…" : "") +
                                                printable(value.text.substr(skipped, wider_than_a_screen)));
    const bool padded = text.front().isSpace() || text.back().isSpace();
    return {padded ? u"“%1”"_s.arg(text) : text, Cell::Ink::Normal, Cell::Face::Code};
}

/// How much to leave out of two long values that start alike, for their difference to be in sight.
std::size_t common_start(const log::ValueChange& change) {
    constexpr std::size_t fits_a_cell = 32, context = 8;
    const std::string& before = change.before.text;
    const std::size_t common = std::ranges::mismatch(before, change.after.text).in1 - before.begin();
    if (common < fits_a_cell)
        return 0;
    return whole_characters(before, common - context).size();
}

const log::ShownValue& latest_value(const log::ValueChange& change) {
    return change.after.state == binlog::Value::State::Absent ? change.before : change.after;
}

QString count_text(std::uint64_t count) {
    return QString::fromStdString(format_count(count));
}

} // namespace

void DetailModel::set_detail(std::shared_ptr<const log::NodeDetail> detail) {
    beginResetModel();
    detail_ = std::move(detail);
    headers_.clear();
    lines_.clear();
    row_count_ = 0;
    if (const auto* event = as<EventDetail>()) {
        headers_ = {tr("Field"), tr("Value")};
        row_count_ = static_cast<int>(event->fields.size());
    } else if (const auto* row = as<RowDetail>()) {
        lay_out(*row);
    } else if (const auto* grid = as<RowGrid>()) {
        for (const binlog::Column& column : grid->table->columns)
            headers_.append(line_text(column.name));
        row_count_ = static_cast<int>(grid->rows.size());
    }
    endResetModel();
}

void DetailModel::lay_out(const RowDetail& row) {
    headers_ = {tr("Column"), tr("Type")};
    if (row.action == RowAction::Update)
        headers_ << tr("Before") << tr("After");
    else
        headers_ << (row.action == RowAction::Insert ? tr("Inserted") : tr("Deleted"));
    for (std::size_t column = 0; column < row.columns.size(); ++column) {
        lines_.push_back({column});
        if (const auto changes = row.json.find(column); changes != row.json.end()) {
            for (const log::JsonChange& change : changes->second)
                lines_.push_back({column, &change});
        }
    }
    row_count_ = static_cast<int>(lines_.size());
}

const binlog::Table* DetailModel::table() const {
    if (const auto* row = as<RowDetail>())
        return row->table.get();
    return as<RowGrid>() ? as<RowGrid>()->table.get() : nullptr;
}

QString DetailModel::title() const {
    if (const auto* event = as<EventDetail>())
        return line_text(event->name);
    return table() ? line_text(table()->full_name()) : QString();
}

QString DetailModel::subtitle() const {
    if (const auto* event = as<EventDetail>())
        return line_text(event->place);
    if (const auto* grid = as<RowGrid>()) {
        return grid->rows.size() == grid->rows_in_all
                   ? QString::fromStdString(format_count(grid->rows_in_all, "row"))
                   : tr("first %1 of %2 rows")
                         .arg(count_text(grid->rows.size()), count_text(grid->rows_in_all));
    }
    const auto* row = as<RowDetail>();
    if (!row)
        return {};
    if (row->action != RowAction::Update)
        return row->action == RowAction::Insert ? tr("row inserted") : tr("row deleted");
    return tr("%1 of %2 columns changed")
        .arg(count_text(std::ranges::count_if(row->columns, &log::ValueChange::changed)),
             count_text(row->columns.size()));
}

bool DetailModel::shows_before(int column) const {
    return column == FirstValueColumn && as<RowDetail>()->action != RowAction::Insert;
}

DetailModel::Content DetailModel::content(const QModelIndex& index) const {
    if (!index.isValid())
        return {};
    if (const auto* event = as<EventDetail>())
        return {event->fields[index.row()].text, event->fields[index.row()].bytes};
    if (const auto* grid = as<RowGrid>()) {
        const log::ShownValue& value = latest_value(grid->rows[index.row()].columns[index.column()]);
        return {value.text, {}, &value, static_cast<std::size_t>(index.column())};
    }
    const Line& line = lines_[index.row()];
    const log::ValueChange& change = as<RowDetail>()->columns[line.column];
    const log::ShownValue& value = index.column() < FirstValueColumn ? latest_value(change)
                                   : shows_before(index.column())    ? change.before
                                                                     : change.after;
    if (!line.json)
        return {value.text, value.bytes, &value, line.column};
    const auto& text = shows_before(index.column()) ? line.json->before : line.json->after;
    return {text ? *text : std::string_view(), value.bytes};
}

QModelIndex DetailModel::first_change() const {
    if (const auto* row = as<RowDetail>()) {
        const auto line =
            std::ranges::find_if(lines_, [&](const Line& each) { return row->columns[each.column].changed; });
        return index(static_cast<int>(line - lines_.begin()), NameColumn);
    }
    const auto* grid = as<RowGrid>();
    if (!grid || grid->rows.empty())
        return {};
    const auto& columns = grid->rows.front().columns;
    return index(
        0, static_cast<int>(std::ranges::find(columns, true, &log::ValueChange::changed) - columns.begin()));
}

QModelIndex DetailModel::index_of_byte(std::uint64_t offset) const {
    if (as<RowGrid>())
        return {};
    QModelIndex innermost;
    for (int row = 0; row < rowCount(); ++row) {
        for (int column = as<RowDetail>() ? FirstValueColumn : 1; column < columnCount(); ++column) {
            const log::ByteRange bytes = content(index(row, column)).bytes;
            if (bytes.contains(offset) &&
                (!innermost.isValid() || bytes.size < content(innermost).bytes.size))
                innermost = index(row, column);
        }
    }
    return innermost;
}

int DetailModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : row_count_;
}

int DetailModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(headers_.size());
}

QVariant DetailModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid() || !Cell::answers(role))
        return {};
    const auto* event = as<EventDetail>();
    if (!event)
        return (as<RowGrid>() ? grid_cell(index) : row_cell(index)).data(role);
    const EventDetail::Field& field = event->fields[index.row()];
    const Cell::Span span = index.column() == 0
                                ? Cell::Span{line_text(field.name)}
                                : Cell::Span{line_text(field.text), Cell::Ink::Normal, Cell::Face::Code};
    return Cell{.spans = {span}, .help = QString::fromUtf8(field.help)}.data(role);
}

Cell DetailModel::row_cell(const QModelIndex& index) const {
    const Line& line = lines_[index.row()];
    const binlog::Column& column = table()->columns[line.column];
    if (index.column() == NameColumn && line.json)
        return {{{u"   "_s + line_text(line.json->path), Cell::Ink::Muted, Cell::Face::Code}}};
    if (index.column() == NameColumn) {
        const bool key = std::ranges::contains(table()->primary_key, line.column);
        return {{{line_text(column.name)}, {key ? tr(" key") : QString(), Cell::Ink::Muted}}};
    }
    if (index.column() == TypeColumn)
        return {{{line.json ? QString() : line_text(column.type_text()), Cell::Ink::Muted}}};

    const Content shown = content(index);
    if (!as<RowDetail>()->columns[line.column].changed)
        return {{value_span(*shown.value)}};
    const bool before = shows_before(index.column());
    Cell cell{.mark = before ? Cell::Mark::Removed : Cell::Mark::Added};
    if (line.json && shown.text.empty())
        return {};
    // The sign says what the colour says.
    cell.spans = {{before ? u"− "_s : u"+ "_s, before ? Cell::Ink::Bad : Cell::Ink::Good, Cell::Face::Code},
                  line.json ? Cell::Span{line_text(shown.text), Cell::Ink::Normal, Cell::Face::Code}
                            : value_span(*shown.value, common_start(as<RowDetail>()->columns[line.column]))};
    return cell;
}

Cell DetailModel::grid_cell(const QModelIndex& index) const {
    const log::ValueChange& change = as<RowGrid>()->rows[index.row()].columns[index.column()];
    if (!change.changed)
        return {{value_span(latest_value(change))}};
    Cell::Span before = value_span(change.before, common_start(change));
    before.ink = Cell::Ink::Muted;
    return {{before, {u" → "_s, Cell::Ink::Muted}, value_span(change.after, common_start(change))},
            Cell::Mark::Added};
}

QVariant DetailModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (role != Qt::DisplayRole)
        return {};
    if (orientation == Qt::Horizontal)
        return headers_.value(section);
    const auto* grid = as<RowGrid>();
    if (!grid || section < 0 || section >= row_count_)
        return {};
    return QString::fromUtf8(binlog::action_name(grid->rows[section].action));
}

} // namespace relaylens::items
