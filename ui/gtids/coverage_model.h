#pragma once

#include "ui/gtids/coverage.h"
#include "ui/state/appearance.h"

#include <QAbstractTableModel>

namespace relaylens::gtids {

/// For each origin a heading, and then a row for each server. Rows are worked out only when shown.
class CoverageModel : public QAbstractTableModel {
    Q_OBJECT

public:
    enum Column { Name, Bar, Executed, Remarks, Link, ColumnCount };

    struct Row {
        const OriginRange& range;
        const Holding* holding; ///< Null in a heading.
    };

    explicit CoverageModel(const state::ViewState& view_state, QObject* parent = nullptr)
        : QAbstractTableModel(parent), view_state_(view_state) {}

    void set_coverage(std::shared_ptr<const GtidCoverage> coverage);
    /// Keeps the origins whose name, UUID or tag has `text` in it.
    void search(const QString& text);
    Row row_at(int row) const;
    /// What the errant or lacking transactions of a row make one ask.
    std::optional<trace::Question> question_at(const Row& row) const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    QString title_of(const gtid::Origin& origin) const;
    state::Phrase cell(const Row& row, int column) const;

    const state::ViewState& view_state_;
    std::shared_ptr<const GtidCoverage> coverage_ = std::make_shared<GtidCoverage>();
    std::vector<const OriginRange*> origins_;
    QString search_;
};

} // namespace relaylens::gtids
