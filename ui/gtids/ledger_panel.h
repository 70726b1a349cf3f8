#pragma once

#include "ui/gtids/ledger_model.h"
#include "ui/theme/card.h"
#include "ui/theme/latest_job.h"
#include "ui/theme/messages.h"

class QTableView;

namespace relaylens::gtids {

/// Servers against origins, for the servers that are linked to the selected one.
class LedgerPanel : public theme::Card {
    Q_OBJECT

public:
    explicit LedgerPanel(board::Board& board, QWidget* parent = nullptr);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void refresh();
    void show_ledger(const std::shared_ptr<const Ledger>& ledger);
    void copy(Part part) const;

    board::Board& board_;
    LedgerModel* model_;
    QTableView* table_;
    theme::EmptyState* empty_;
    theme::LatestJob job_;
};

} // namespace relaylens::gtids
