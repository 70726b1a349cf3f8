#pragma once

#include "models/log/browse/timeline.h"
#include "ui/theme/card.h"
#include "ui/theme/messages.h"

#include <QTimer>

class QLineEdit;
class QMenu;

namespace relaylens::events {

class ActivityStrip;
class Exporter;
class FilterEdit;
class GapButton;
class OpenLog;
class TransactionList;

/// The upper half of the Events view: the controls, what went wrong, the strip and the list.
class ListCard : public theme::Card {
    Q_OBJECT

public:
    /// The source button opens `sources`.
    explicit ListCard(QMenu* sources, QWidget* parent = nullptr);

    TransactionList& list() const { return *list_; }
    FilterEdit& filter_edit() const { return *filter_; }
    GapButton& gap_button() const { return *gaps_; }
    Exporter& exporter() const { return *exporter_; }
    /// `log` may be null, and must stay until the next call.
    void show_log(OpenLog* log);
    const OpenLog* log() const { return log_; }
    void set_zone(Zone zone);
    Zone zone() const { return zone_; }
    void set_range(const std::optional<log::TimeRange>& range);
    /// Catches up with the log. See TransactionList::refresh.
    void refresh(bool may_select);

    /// Lists anew what the filter and the range of time let through.
    void run_query();
    void ask_for_place();
    /// Selects it, and lifts whatever would hide it.
    void reveal(log::TransactionNumber number);
    /// About something that the user asked for. It stays until dismissed, unless it is good news.
    void report(const QString& text, theme::Tone tone = theme::Tone::Bad);

Q_SIGNALS:
    void place_entered(const QString& text);
    void erase_clicked();

private:
    void add_controls(QMenu* sources);
    void add_place_bar();
    void add_shortcuts();

    QStringList vocabulary();
    bool searched_what_was_there() const;
    void update_controls();
    void update_count();
    void update_problems();
    void update_empty_state();

    OpenLog* log_ = nullptr;
    Zone zone_ = Zone::Local;
    std::optional<log::TimeRange> range_;
    /// Where the index ended when the query was made.
    log::TransactionNumber searched_goal_{};
    QStringList vocabulary_;
    std::size_t tables_in_vocabulary_ = 0;
    int refreshes_ = 0;
    QTimer good_news_timer_;

    QPushButton *source_, *whole_range_, *follow_, *stop_, *erase_;
    theme::ElidedLabel* count_;
    FilterEdit* filter_;
    GapButton* gaps_ = nullptr;
    QWidget* place_bar_;
    QLineEdit* place_;
    theme::Notice *problems_, *answer_;
    ActivityStrip* strip_;
    TransactionList* list_;
    theme::EmptyState* empty_;
    QPushButton *retry_, *dismiss_;
    Exporter* exporter_;
};

} // namespace relaylens::events
