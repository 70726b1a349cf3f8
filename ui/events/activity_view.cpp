#include "ui/events/activity_view.h"

#include "models/base/text.h"
#include "models/items/activity_model.h"
#include "ui/events/activity_strip.h"
#include "ui/events/cell_view.h"
#include "ui/events/events_view.h"
#include "ui/events/filter_edit.h"
#include "ui/events/gap_marks.h"
#include "ui/events/list_card.h"
#include "ui/events/open_log.h"
#include "ui/events/transaction_list.h"
#include "ui/theme/column_fit.h"
#include "ui/theme/text.h"

#include <QBoxLayout>
#include <QSplitter>
#include <QStackedLayout>
#include <QTimer>

namespace relaylens::events {

using namespace std::chrono_literals;
using namespace Qt::StringLiterals;
using theme::qt;
using Phase = log::SessionStatus::Phase;
using Ranking = items::ActivityModel::Ranking;

class ActivityView::Parts {
public:
    Parts(ActivityView& view, EventsView& events)
        : view_(view), events_(events), list_(events.list_card()), pages_(new QStackedLayout(&view)) {
        auto* welcome = new theme::EmptyState(
            tr("See where the writes go"),
            tr("Busiest tables, hot rows, large and long transactions and DDL, for whatever Events lists."));
        connect(welcome->add_button(tr("Open a server or binlog in Events"), theme::ButtonKind::Primary),
                &QPushButton::clicked, &events, &EventsView::opened);
        pages_->addWidget(welcome);
        pages_->addWidget(figures_page());

        pause_.setSingleShot(true);
        connect(&pause_, &QTimer::timeout, &view, [this] { read_on(); });
        connect(&list_.list(), &TransactionList::query_changed, &view, [this] { start_over(); });
        start_over();
    }

    ~Parts() { items::dispose(std::move(counter_)); }

    void read_on() {
        if (!counter_ || jobs_.busy() || !view_.isVisible())
            return;
        jobs_.start(
            [counter = counter_](const std::stop_token& stop) { return counter->advance(200ms, stop); },
            [this, end = list_.log()->session().index()->bounds().end](
                const items::Result<log::ListingSummary>& activity) {
                if (!activity) {
                    items::dispose(std::move(counter_));
                    return problem_->set_message(
                        tr("These figures are incomplete. %1").arg(activity.error()));
                }
                show(*activity, end);
                pause_.start(activity->read_to < end ? 0ms : 1000ms);
            });
    }

private:
    QWidget* figures_page() {
        header_ = new theme::Card(tr("Writes over time"));
        strip_ = new ActivityStrip(3 * theme::row_height());
        totals_ = new theme::Label;
        totals_->setObjectName("activityTotals");
        totals_->setWordWrap(true);
        totals_->setContentsMargins(theme::padding, 6, theme::padding, 0);
        problem_ = new theme::Notice;
        problem_->setObjectName("activityProblem");
        problem_->setProperty("inCard", true);
        for (QWidget* part : std::initializer_list<QWidget*>{problem_, totals_, strip_})
            header_->add_body(part, 0);
        connect(strip_, &ActivityStrip::range_chosen, &list_, [this](const log::TimeRange& range) {
            list_.set_range(range);
            Q_EMIT events_.opened();
        });

        hot_rows_ = ranking_card(Ranking::HotRows, "hotRows", tr("Hot rows"));
        hot_rows_note_ = new theme::Label({}, theme::Tone::Muted);
        hot_rows_note_->setWordWrap(true);
        hot_rows_note_->setContentsMargins(theme::padding, 4, theme::padding, 0);
        hot_rows_->add_body(hot_rows_note_, 0);
        longest_ = ranking_card(Ranking::Longest, "longestTransactions", tr("Longest transactions"));
        ddl_ = ranking_card(Ranking::Ddl, "latestDdl", tr("DDL"));
        unsafe_ = ranking_card(Ranking::Unsafe, "latestUnsafe", tr("Unsafe statements"));
        QSplitter* upper = theme::splitter(
            Qt::Horizontal,
            {{ranking_card(Ranking::Tables, "busiestTables", tr("Busiest tables")), 10},
             {hot_rows_, 6},
             {ranking_card(Ranking::Largest, "largestTransactions", tr("Largest transactions")), 6}});
        QSplitter* lower = theme::splitter(Qt::Horizontal, {{ddl_, 15}, {unsafe_, 15}, {longest_, 12}});
        auto* page = new QWidget;
        auto* column = new QVBoxLayout(page);
        column->setContentsMargins(theme::gap, theme::gap, theme::gap, theme::gap);
        column->setSpacing(theme::gap);
        column->addWidget(header_);
        column->addWidget(theme::splitter(Qt::Vertical, {{upper, 1}, {lower, 1}}), 1);
        return page;
    }

    theme::Card* ranking_card(Ranking ranking, const char* name, const QString& title) {
        auto* table = new QTableView;
        auto* model = new items::ActivityModel(ranking, list_.list().transactions(), table);
        models_.push_back(model);
        table->setObjectName(name);
        table->setAccessibleName(title);
        table->setModel(model);
        table->setSelectionBehavior(QAbstractItemView::SelectRows);
        table->setSelectionMode(QAbstractItemView::SingleSelection);
        table->viewport()->setCursor(Qt::PointingHandCursor);
        show_cell_table(*table);
        // Names share the room, and times and figures stay whole.
        std::vector<int> weights(model->columnCount());
        weights[model->widest_column()] = 1;
        if (ranking == Ranking::Largest || ranking == Ranking::Longest)
            weights.front() = 1;
        theme::fit_columns(*table, {.weights = weights, .filler = model->widest_column()});

        const auto open_current = [=, this] {
            if (table->currentIndex().isValid())
                open(model->target(table->currentIndex().row()));
        };
        connect(table, &QTableView::clicked, &list_, open_current);
        add_local_action(*table, tr("Show in Events"), Qt::Key_Return, open_current);
        add_local_action(*table, tr("Copy line"), QKeySequence::Copy,
                         [table] { copy_line(table->currentIndex()); });
        auto* card = new theme::Card(title);
        card->add_body(table);
        return card;
    }

    /// By value, as narrowing the filter empties the models.
    void open(items::ActivityModel::Target target) {
        if (const auto* terms = std::get_if<QString>(&target))
            list_.filter_edit().narrow(*terms);
        else
            list_.list().select(std::get<log::TransactionNumber>(target));
        Q_EMIT events_.opened();
    }

    void start_over() {
        jobs_.cancel();
        items::dispose(std::move(counter_));
        const OpenLog* log = list_.log();
        pages_->setCurrentIndex(log ? 1 : 0);
        if (!log)
            return;
        counter_ = std::make_shared<log::ListingSummarizer>(log->session().index(), list_.list().query(),
                                                            log->definitions());
        show({}, log->session().index()->bounds().end);
        read_on();
    }

    void show(const log::ListingSummary& activity, log::TransactionNumber end) {
        const log::WorkloadSummary& summary = activity.summary;
        QStringList scope{list_.log()->name(), list_.filter_edit().applied_text()};
        if (const auto& range = list_.list().query().range)
            scope << range_text(*range, list_.zone());
        const log::SessionStatus& status = list_.log()->status();
        const bool loading = status.phase == Phase::Opening || status.phase == Phase::Indexing;
        if (loading)
            scope << tr("still reading");
        else if (activity.read_to < end)
            scope
                << tr("%1 % read").arg(std::to_underlying(activity.read_to) * 100 / std::to_underlying(end));
        show_shortfall(status);
        scope.removeAll(QString());
        header_->set_subtitle(scope.join(u" · "_s));
        strip_->set_zone(list_.zone());
        strip_->set_timeline(summary.timeline, gap_times(*list_.log()->session().index()));
        totals_->setText(totals_text(summary));
        hot_rows_note_->setText(hot_rows_note(summary));
        hot_rows_note_->setVisible(!hot_rows_note_->text().isEmpty());
        const QString so_far = loading || activity.read_to < end ? tr(" so far") : QString();
        longest_->set_subtitle(summary.longest.empty() ? tr("none took 2 s") + so_far : QString());
        ddl_->set_subtitle(count_note(summary.ddl) + so_far);
        unsafe_->set_subtitle(count_note(summary.unsafe) + so_far);
        for (items::ActivityModel* model : models_)
            model->set_summary(summary);
    }

    /// Events has the whole list of problems.
    void show_shortfall(const log::SessionStatus& status) {
        QString reason =
            qt(status.problem.empty() && !status.warnings.empty() ? status.warnings.front() : status.problem);
        if (const auto gaps = list_.log()->session().index()->gaps().size(); reason.isEmpty() && gaps > 0)
            reason = tr("The capture has %1, which Events lists.").arg(qt(format_count(gaps, "gap")));
        problem_->set_message(reason.isEmpty() ? reason
                                               : tr("These figures may be incomplete. %1").arg(reason),
                              status.phase == Phase::Failed ? theme::Tone::Bad : theme::Tone::Warning);
    }

    static QString count_note(std::uint64_t count) {
        constexpr std::uint64_t listed = log::ListingSummary::max_listed;
        return count == 0       ? tr("none")
               : count > listed ? tr("the latest %1 of %2").arg(listed).arg(qt(format_count(count)))
                                : QString::number(count);
    }

    static QString totals_text(const log::WorkloadSummary& summary) {
        QStringList parts{qt(format_count(summary.transactions, "transaction")),
                          qt(format_bytes(summary.bytes))};
        if (summary.bytes_per_row)
            parts << tr("%1 changed, at %2 of binlog each")
                         .arg(qt(format_count(summary.rows.total(), "row")),
                              qt(format_bytes(qRound64(*summary.bytes_per_row))));
        const auto add_share = [&](const QString& text, std::uint64_t count) {
            if (count > 0)
                parts << text.arg(qt(format_count(count)),
                                  QString::number(100.0 * static_cast<double>(count) /
                                                      static_cast<double>(summary.transactions),
                                                  'f', 1));
        };
        add_share(tr("%1 in row format (%2 %)"), summary.with_rows);
        add_share(tr("%1 in statement format (%2 %)"), summary.with_statements);
        add_share(tr("%1 with DDL (%2 %)"), summary.with_ddl);
        return parts.join(u"  ·  "_s);
    }

    QString hot_rows_note(const log::WorkloadSummary& summary) const {
        QStringList notes;
        const std::size_t without_key = summary.tables_without_key();
        if (summary.hot_rows.empty() && without_key < summary.tables.size())
            notes << tr("No row changed more than %1.")
                         .arg(summary.uncounted_changes == 0
                                  ? tr("once")
                                  : qt(format_count(summary.uncounted_changes + 1, "time")));
        else if (summary.uncounted_changes > 0)
            notes << tr("Each count may be up to %1 short.").arg(qt(format_count(summary.uncounted_changes)));
        if (without_key > 0)
            notes << tr("This leaves out %1 with no known primary key.")
                         .arg(qt(format_count(without_key, "table")));
        if (without_key > 0 && !list_.log()->server())
            notes << tr("Take column names from a server in the source menu of Events.");
        return notes.join(u' ');
    }

    ActivityView& view_;
    EventsView& events_;
    ListCard& list_;
    QStackedLayout* pages_;
    theme::Card *header_ = nullptr, *hot_rows_ = nullptr, *longest_ = nullptr, *ddl_ = nullptr,
                *unsafe_ = nullptr;
    ActivityStrip* strip_ = nullptr;
    theme::Label *totals_ = nullptr, *hot_rows_note_ = nullptr;
    theme::Notice* problem_ = nullptr;
    std::vector<items::ActivityModel*> models_;

    std::shared_ptr<log::ListingSummarizer> counter_;
    items::JobRunner jobs_;
    QTimer pause_;
};

ActivityView::ActivityView(EventsView& events, QWidget* parent)
    : QWidget(parent), parts_(std::make_unique<Parts>(*this, events)) {}

ActivityView::~ActivityView() = default;

void ActivityView::showEvent(QShowEvent*) {
    parts_->read_on();
}

} // namespace relaylens::events
