#pragma once

#include "models/items/detail_model.h"
#include "ui/theme/card.h"
#include "ui/theme/messages.h"

class QTableView;

namespace relaylens::events {

class TextView;

/// The selected node of a transaction: a row before and after, many rows, or an event's fields and SQL.
class DetailCard : public theme::Card {
    Q_OBJECT

public:
    explicit DetailCard(QWidget* parent = nullptr);

    void show_detail(std::shared_ptr<const log::NodeDetail> detail);
    void show_message(const QString& title, const QString& text = {}, theme::Tone tone = theme::Tone::Muted);
    void select_byte(std::uint64_t offset);

    const items::DetailModel& model() const { return model_; }
    /// The table's primary key. Where that is unknown, the column with the cursor, or else the first.
    std::vector<std::size_t> key_columns() const;

Q_SIGNALS:
    void bytes_selected(log::ByteRange range);
    void filter_wanted(const QString& terms);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void add_actions();
    std::string filter_for_current() const;
    void scroll_to_change();
    void size_columns();

    items::DetailModel model_;
    theme::EmptyState* message_;
    TextView* sql_;
    QTableView* table_;
    theme::ElidedLabel* names_note_;
    theme::Notice* unsafe_note_;
    QAction* filter_action_ = nullptr;
};

} // namespace relaylens::events
