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

    void show_detail(std::shared_ptr<const capture::NodeDetail> detail);
    void show_message(const QString& title, const QString& text = {}, theme::Tone tone = theme::Tone::Muted);
    void select_byte(std::uint64_t offset);

    const items::DetailModel& model() const { return model_; }
    QTableView& table() const { return *table_; }

Q_SIGNALS:
    void bytes_selected(capture::ByteRange range);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void add_actions();
    void size_columns();

    items::DetailModel model_;
    theme::EmptyState* message_;
    TextView* sql_;
    QTableView* table_;
    theme::ElidedLabel* names_note_;
};

} // namespace relaylens::events
