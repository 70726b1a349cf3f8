#include "ui/events/list_card.h"

#include "models/base/text.h"
#include "models/log/browse/row_history.h"
#include "models/log/browse/transaction_search.h"
#include "ui/events/activity_strip.h"
#include "ui/events/cell_view.h"
#include "ui/events/exporter.h"
#include "ui/events/filter_edit.h"
#include "ui/events/gap_button.h"
#include "ui/events/gap_marks.h"
#include "ui/events/list_menu.h"
#include "ui/events/open_log.h"
#include "ui/events/transaction_list.h"
#include "ui/theme/text.h"

#include <QBoxLayout>
#include <QLineEdit>
#include <QMenu>

namespace relaylens::events {
namespace {

using namespace Qt::StringLiterals;
using theme::qt;
using theme::Tone;
using Phase = log::SessionStatus::Phase;

QPushButton* named_button(const char* name, const QString& text, const QString& help = {}) {
    QPushButton* button = theme::button(text);
    button->setObjectName(name);
    button->setToolTip(help);
    return button;
}

} // namespace

ListCard::ListCard(QMenu* sources, QWidget* parent)
    : Card({}, parent), problems_(new theme::Notice), answer_(new theme::Notice),
      strip_(new ActivityStrip(theme::row_height() * 3 / 2)), list_(new TransactionList),
      empty_(new theme::EmptyState), exporter_(new Exporter(this)) {
    add_controls(sources);
    add_place_bar();
    add_shortcuts();
    for (theme::Notice* notice : {problems_, answer_}) {
        notice->setProperty("inCard", true);
        add_body(notice, 0);
    }
    add_body(strip_, 0);
    add_body(list_);
    add_body(empty_);
    problems_->setObjectName("logProblems");
    answer_->setObjectName("answerNotice");
    empty_->setObjectName("emptyList");
    retry_ = empty_->add_button(tr("Try again"), theme::ButtonKind::Primary);
    retry_->setObjectName("retryButton");

    connect(retry_, &QPushButton::clicked, this, [this] { log_->session().resume(); });
    dismiss_ = answer_->add_button({});
    connect(dismiss_, &QPushButton::clicked, this, [this] {
        exporter_->cancel();
        report({});
    });
    good_news_timer_.setSingleShot(true);
    connect(&good_news_timer_, &QTimer::timeout, this, [this] { report({}); });
    connect(exporter_, &Exporter::reported, this, &ListCard::report);
    add_list_menu(*this);
    connect(strip_, &ActivityStrip::range_chosen, this, &ListCard::set_range);
    connect(list_, &TransactionList::query_changed, this, [this] {
        refreshes_ = 0;
        strip_->set_timeline({});
    });
}

void ListCard::add_controls(QMenu* sources) {
    source_ = named_button("sourcePicker", {}, tr("Choose a server or files"));
    source_->setMenu(sources);
    whole_range_ = named_button("wholeRangeButton", {}, tr("List all times again"));
    filter_ = new FilterEdit;
    filter_->setMinimumWidth(fontMetrics().averageCharWidth() * 30);
    filter_->set_vocabulary([this] { return vocabulary(); });
    count_ = new theme::ElidedLabel({}, Tone::Muted);
    count_->setObjectName("transactionCount");
    count_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    auto* go_to = named_button("goToButton", tr("Go to…"), tr("Go to a GTID, a time or FILE:POS (Ctrl+G)"));
    follow_ = named_button("followButton", tr("Follow"),
                           tr("Keep the newest transaction selected (Ctrl+End). Pausing loses nothing."));
    follow_->setCheckable(true);
    stop_ = named_button("stopButton", {});
    erase_ = named_button("eraseButton", tr("Erase"),
                          tr("End the stream and delete all that is cached of this server"));
    add_tool(source_);
    add_tool(whole_range_);
    add_tool(filter_, 1);
    add_tool(count_);
    // It comes and goes by itself, and must not push Erase under the pointer.
    gaps_ = new GapButton;
    add_tool(gaps_);
    for (QPushButton* button : {go_to, follow_, stop_, erase_})
        add_tool(button);

    connect(filter_, &FilterEdit::applied, this, &ListCard::run_query);
    connect(filter_, &FilterEdit::mistake_found, this, [this](const QString& message) { report(message); });
    connect(whole_range_, &QPushButton::clicked, this, [this] { set_range({}); });
    connect(go_to, &QPushButton::clicked, this, &ListCard::ask_for_place);
    connect(follow_, &QPushButton::clicked, list_, &TransactionList::set_following);
    connect(list_, &TransactionList::following_changed, this, [this](bool following) {
        follow_->setChecked(following);
        if (following && log_)
            log_->stop_seeking();
        if (following && range_)
            set_range({});
    });
    connect(stop_, &QPushButton::clicked, this,
            [this] { log_->running() ? log_->session().stop() : log_->session().resume(); });
    connect(erase_, &QPushButton::clicked, this, &ListCard::erase_clicked);
}

/// They work whenever the card is shown, wherever in the window the focus is.
void ListCard::add_shortcuts() {
    addAction({}, QKeySequence::Find, this, [this] { filter_->setFocus(Qt::ShortcutFocusReason); });
    addAction({}, QKeySequence(u"Ctrl+G"_s), this, [this] { ask_for_place(); });
    addAction({}, QKeySequence(u"Ctrl+End"_s), this, [this] { list_->set_following(true); });
}

void ListCard::add_place_bar() {
    place_ = new QLineEdit;
    place_->setObjectName("placeEdit");
    place_->setAccessibleName(tr("Go to"));
    place_->setPlaceholderText(tr("A GTID, a time such as 2027-01-01 14:00 or 15m, or bin.000042:6720"));
    auto* close = theme::button(tr("Close"));
    place_bar_ = new QWidget;
    auto* row = new QHBoxLayout(place_bar_);
    row->setContentsMargins(theme::padding, 6, theme::padding, 2);
    row->addWidget(new theme::Label(tr("Go to")));
    row->addWidget(place_, 1);
    row->addWidget(close);
    place_bar_->hide();
    add_body(place_bar_, 0);

    connect(place_, &QLineEdit::returnPressed, this, [this] {
        report({});
        Q_EMIT place_entered(place_->text());
    });
    connect(close, &QPushButton::clicked, place_bar_, &QWidget::hide);
    add_local_action(*place_bar_, {}, Qt::Key_Escape, [this] { place_bar_->hide(); });
}

void ListCard::show_log(OpenLog* log) {
    log_ = log;
    report({});
    range_.reset();
    // What the filter has learnt of columns does not hold for another log.
    filter_->apply(filter_->applied_text());
    if (log)
        source_->setText(theme::plain_caption(
            fontMetrics().elidedText(log->name(), Qt::ElideMiddle, fontMetrics().averageCharWidth() * 30)));
}

void ListCard::set_zone(Zone zone) {
    zone_ = zone;
    strip_->set_zone(zone);
    filter_->set_zone(zone);
    list_->transactions().set_zone(zone);
}

void ListCard::ask_for_place() {
    place_bar_->show();
    place_->setFocus();
    place_->selectAll();
}

void ListCard::reveal(log::TransactionNumber number) {
    list_->set_following(false);
    if (range_)
        set_range({});
    if (!filter_->filter().empty()) {
        filter_->apply({});
        report(tr("The filter was lifted. Press Down in the filter bar to get it back."), Tone::Accent);
    }
    place_bar_->hide();
    list_->select(number);
    list_->setFocus();
}

void ListCard::report(const QString& text, Tone tone) {
    answer_->set_message(text, tone);
    dismiss_->setText(exporter_->busy() ? tr("Cancel export") : tr("Dismiss"));
    if (tone == Tone::Good)
        good_news_timer_.start(std::chrono::seconds(5));
    else
        good_news_timer_.stop();
}

void ListCard::set_range(const std::optional<log::TimeRange>& range) {
    if (range)
        list_->set_following(false);
    range_ = range;
    run_query();
}

void ListCard::run_query() {
    if (!log_)
        return list_->list(nullptr, {}, {});
    const auto& index = log_->session().index();
    vocabulary_.clear();
    tables_in_vocabulary_ = 0;
    searched_goal_ = index->bounds().end;
    list_->list(index, range_, log::transaction_filter_for(filter_->filter(), index, log_->definitions()));
}

QStringList ListCard::vocabulary() {
    // An index only ever adds tables.
    const std::vector<sql::TableName> tables = log_->session().index()->tables();
    for (; tables_in_vocabulary_ < tables.size(); ++tables_in_vocabulary_) {
        const sql::TableName& table = tables[tables_in_vocabulary_];
        vocabulary_ << qt(log::table_term(table)) << qt(log::table_term({table.schema}))
                    << qt("table:" + log::filter_name(table.name));
    }
    return vocabulary_;
}

void ListCard::refresh(bool may_select) {
    list_->refresh(may_select);
    // The strip catches up quickly after a change, and is then calmer than the list.
    constexpr int refreshes_per_strip = 10;
    ++refreshes_;
    if (refreshes_ < refreshes_per_strip || refreshes_ % refreshes_per_strip == 0)
        strip_->set_timeline(list_->transactions().listing()->timeline(),
                             gap_times(*log_->session().index()));
    update_controls();
    update_count();
    update_empty_state();
    update_problems();
}

void ListCard::update_controls() {
    const Phase phase = log_->status().phase;
    const bool stream = log_->server().has_value();
    stop_->setVisible(stream ? !log_->earlier()
                             : phase == Phase::Indexing ||
                                   (phase == Phase::Stopped && log_->status().warning_count == 0));
    stop_->setText(log_->running() ? tr("Stop") : tr("Resume"));
    stop_->setToolTip(log_->running() ? tr("Stop reading, and keep what was read")
                                      : tr("Go on from where reading stopped"));
    erase_->setVisible(stream);
    gaps_->set_gaps(log_->session().index()->gaps());
    whole_range_->setVisible(range_.has_value());
    if (range_)
        whole_range_->setText(range_text(*range_, zone_) + u"  ✕"_s);
}

void ListCard::update_count() {
    const items::TransactionListModel& model = list_->transactions();
    const log::TransactionRange all = log_->session().index()->bounds();
    const std::uint64_t listed = model.rowCount(),
                        unsearched = all.end - std::max(all.first, model.progress().searched_to);
    const bool sorted = !model.listing()->in_log_order();
    QString text = model.listing()->lists_all()
                       ? qt(format_count(listed, "transaction"))
                       : tr("%1 of %2").arg(qt(format_count(listed)), qt(format_count(all.size())));
    if (model.progress().sorting)
        text = tr("Sorting %1…").arg(qt(format_count(all.size(), "transaction")));
    else if (sorted && unsearched > 0)
        text += tr(", without the %1 read since sorting").arg(qt(format_count(unsearched)));
    else if (!model.listing()->lists_all() && unsearched > all.size() / 100)
        text += tr(", %1 % searched").arg(100 - unsearched * 100 / all.size());
    if (const std::uint64_t dropped = std::to_underlying(all.first); dropped > 0)
        text += tr(" · %1 older dropped").arg(qt(format_count(dropped)));
    count_->setText(text);
}

bool ListCard::searched_what_was_there() const {
    const log::Listing::Progress& progress = list_->transactions().progress();
    return !progress.problem.empty() ||
           (log_->status().phase != Phase::Indexing && progress.searched_to >= searched_goal_);
}

void ListCard::update_problems() {
    const log::SessionStatus& status = log_->status();
    QStringList lines;
    // An empty list says it by itself.
    if (!status.problem.empty() && (status.phase != Phase::Failed || list_->isVisibleTo(this)))
        lines << (status.phase == Phase::Reconnecting ? tr("Reconnecting. %1").arg(qt(status.problem))
                                                      : qt(status.problem));
    for (const std::string& warning : status.warnings)
        lines << qt(warning);
    if (status.warning_count > status.warnings.size())
        lines << tr("And %1.").arg(
            qt(format_count(status.warning_count - status.warnings.size(), "more problem")));
    if (const std::string& problem = list_->transactions().progress().problem; !problem.empty())
        lines << tr("The search ended early. %1").arg(qt(problem));
    // A column that is missing so far may be in the next table.
    if (searched_what_was_there()) {
        for (const std::string& complaint : filter_->filter().missing_columns())
            lines << items::line_text(complaint);
    }
    const bool failed = status.phase == Phase::Failed;
    if (lines.isEmpty() && log_->awaited())
        problems_->set_message(tr("Looking for %1…").arg(items::line_text(place_text(*log_->awaited()))),
                               Tone::Accent);
    else
        problems_->set_message(lines.join(u'\n'), failed ? Tone::Bad : Tone::Warning);
}

void ListCard::update_empty_state() {
    const log::SessionStatus& status = log_->status();
    const items::TransactionListModel& model = list_->transactions();
    const log::TransactionRange all = log_->session().index()->bounds();
    const bool empty = all.size() == 0;
    const bool none_match = !empty && model.rowCount() == 0 && !model.progress().sorting &&
                            !model.listing()->lists_all() &&
                            model.progress().searched_to > log::TransactionNumber{};
    list_->setVisible(!empty && !none_match);
    strip_->setVisible(!empty && !none_match);
    empty_->setVisible(empty || none_match);
    retry_->setVisible(empty && status.phase == Phase::Failed);
    const QString& name = log_->name();
    if (none_match && !searched_what_was_there())
        empty_->set_message(tr("Searching…"), tr("Nothing has matched so far."));
    else if (none_match)
        empty_->set_message(tr("No transaction matches"),
                            log_->running() ? tr("Any that do will appear here.") : QString());
    else if (!empty)
        return;
    else if (log_->awaited())
        empty_->set_message(tr("Reading %1…").arg(name));
    else if (status.phase == Phase::Failed)
        empty_->set_message((log_->server() ? tr("Cannot stream from %1") : tr("Cannot open %1")).arg(name),
                            qt(status.problem), Tone::Bad);
    else if (status.phase == Phase::Streaming)
        empty_->set_message(tr("Waiting for the next transaction on %1").arg(name),
                            tr("It appears here as it is committed. To see older ones, go to a time."));
    else if (status.phase == Phase::Watching || status.phase == Phase::Stopped)
        empty_->set_message(tr("No transactions in %1").arg(name));
    else
        empty_->set_message((log_->server() ? tr("Connecting to %1…") : tr("Reading %1…")).arg(name));
}

} // namespace relaylens::events
