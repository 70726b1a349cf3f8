#pragma once

#include "app/window/main_window.h"
#include "tests/bench/browser/meter.h"
#include "ui/events/events_view.h"
#include "ui/events/list_card.h"
#include "ui/events/transaction_list.h"

#include <QTemporaryDir>
#include <QTreeView>

namespace relaylens::bench {

/// The whole window, away from the user's settings, history and captures, and the parts that are timed.
class DrivenWindow {
protected:
    DrivenWindow();

    std::uint64_t listed() const { return list_.transactions().rowCount(); }
    QString first_value() const { return values_.model()->index(0, 2).data().toString(); }
    bool searched_all() const;
    bool activity_counts(std::uint64_t transactions) const;
    void click_tab(const QString& name) const;

    QTemporaryDir home_;
    window::MainWindow window_;
    events::EventsView& view_ = *window_.findChild<events::EventsView*>();
    events::ListCard& card_ = *view_.findChild<events::ListCard*>();
    events::TransactionList& list_ = card_.list();
    QTreeView& tree_ = *view_.findChild<QTreeView*>("eventTree");
    QTableView& values_ = *view_.findChild<QTableView*>("rowTable");
    Meter meter_;
};

} // namespace relaylens::bench
