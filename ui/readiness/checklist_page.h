#pragma once

#include "ui/readiness/entries.h"

#include <QWidget>

class QTableView;

namespace relaylens::theme {
class Card;
class EmptyState;
} // namespace relaylens::theme

namespace relaylens::readiness {

class EntryDetails;
class EntryModel;

/// A searchable list of entries, beside the details of the selected one.
class ChecklistPage : public QWidget {
    Q_OBJECT

public:
    enum class Kind { Checks, Advice, Steps };

    ChecklistPage(state::ViewState& view_state, Kind kind, const QString& title, const QString& subtitle);

    /// The selection stays with its entry.
    void set_entries(Entries entries);
    /// What is said in place of an empty list.
    void set_empty_message(const QString& title, const QString& text);
    /// Goes above the list.
    void add_controls(QWidget* controls);

private:
    void change_rows(const std::function<void()>& change);
    void show_selected();

    Kind kind_;
    EntryModel* model_;
    theme::Card* list_;
    QWidget* controls_;
    QTableView* table_;
    theme::EmptyState* empty_;
    theme::EmptyState* no_match_;
    EntryDetails* details_;
};

} // namespace relaylens::readiness
