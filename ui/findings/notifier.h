#pragma once

#include "ui/board/board.h"
#include "ui/findings/finding_id.h"

#include <QThreadPool>

#include <set>

namespace relaylens::findings {

/// Raises a desktop notification when findings become critical. It quotes only their summaries, which hold
/// no row values.
class Notifier : public QObject {
    Q_OBJECT

public:
    explicit Notifier(const board::Board& board);

    void set_enabled(bool enabled) { enabled_ = enabled; }

Q_SIGNALS:
    void raised();

private:
    void look_for_news();

    const board::Board& board_;
    bool enabled_ = true;
    std::set<FindingId> critical_;
    QThreadPool sender_; ///< Connecting to the session bus blocks.
};

} // namespace relaylens::findings
