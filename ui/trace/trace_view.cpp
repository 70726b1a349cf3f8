#include "ui/trace/trace_view.h"

#include "ui/state/appearance.h"
#include "ui/theme/paragraph.h"
#include "ui/theme/text.h"
#include "ui/trace/parts.h"
#include "ui/trace/repairs_card.h"
#include "ui/trace/transaction_card.h"
#include "ui/trace/workers_card.h"

#include <QBoxLayout>
#include <QSplitter>

namespace relaylens::tracing {

using namespace Qt::StringLiterals;
using theme::paragraph;
using theme::qt;
using theme::Tone;
using Kind = trace::Question::Kind;

namespace {

/// A server's error can quote a whole statement.
QString clipped(const std::string& text) {
    constexpr qsizetype longest = 420;
    return theme::shortened(qt(text), longest);
}

} // namespace

TraceView::TraceView(state::ViewState& view_state, QWidget* parent)
    : QWidget(parent), view_state_(view_state), state_(new theme::Label), sentence_(paragraph()),
      evidence_(paragraph({}, Tone::Muted)), links_(new QHBoxLayout),
      transaction_(new TransactionCard(view_state)), repairs_(new RepairsCard),
      workers_(new WorkersCard(view_state)), main_side_(new QWidget) {
    auto* column = new QVBoxLayout(main_side_);
    column->setContentsMargins({});
    column->setSpacing(theme::gap);
    column->addWidget(make_answer_card());
    column->addWidget(transaction_, 1);
    advice_side_ = theme::splitter(Qt::Vertical, {{repairs_, 4}, {workers_, 5}});
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(theme::gap, theme::gap, theme::gap, theme::gap);
    layout->addWidget(theme::splitter(Qt::Horizontal, {{main_side_, 63}, {advice_side_, 37}}));

    connect(&view_state, &state::ViewState::changed, this, &TraceView::follow_view_state);
}

QWidget* TraceView::make_answer_card() {
    answer_card_ = new theme::Card;
    answer_card_->setObjectName("answer");
    auto* again = theme::button(tr("Ask again"));
    again->setShortcut(QKeySequence::Refresh);
    connect(again, &QPushButton::clicked, this,
            [this] { Q_EMIT view_state_.question_asked(inquiry_.question); });
    state_->setContentsMargins(0, 0, 6, 0);
    answer_card_->add_tool(state_);
    answer_card_->add_tool(again);
    sentence_->setFont(theme::font(1.25, QFont::DemiBold));
    links_->setSpacing(theme::padding);
    QBoxLayout* lines = padded_column();
    lines->addWidget(sentence_);
    lines->addWidget(evidence_);
    lines->addLayout(links_);
    answer_card_->add_body(lines->parentWidget());
    return answer_card_;
}

void TraceView::ask(const trace::Question& question, bool awaits_past) {
    inquiry_.question = question;
    asked_ = true;
    awaits_past_ = awaits_past;
    if (!awaits_past)
        return work_out();
    job_.cancel();
    inquiry_.moment = inquiry_.live = view_state_.shared_live();
    show_answer(std::make_shared<const trace::Answer>(
                    trace::Answer{.sentence = tr("Reading the history…").toStdString()}),
                true);
}

void TraceView::showEvent(QShowEvent* event) {
    QWidget::showEvent(event);
    follow_view_state();
}

void TraceView::follow_view_state() {
    if (!asked_ || !isVisible() || (awaits_past_ && !view_state_.past()))
        return;
    const auto* server = view_state_.find(inquiry_.question.server);
    const auto state = server ? state::state_of(view_state_, *server) : state::Phrase();
    state_->setText(server
                        ? u"%1 · %2"_s.arg(state.with_sign(), state::headline_of(view_state_, *server).text)
                        : QString());
    state_->set_tone(state.tone);
    const trace::Inquiry now{inquiry_.question, view_state_.shared_snapshot(), view_state_.shared_live()};
    if (awaits_past_ || trace::outdates(now, inquiry_))
        work_out();
}

void TraceView::work_out() {
    awaits_past_ = false;
    inquiry_.moment = view_state_.shared_snapshot();
    inquiry_.live = view_state_.shared_live();
    inquiry_.logins = view_state_.logins();
    follow_view_state();
    show_answer(std::make_shared<const trace::Answer>(trace::first_answer(inquiry_)), true);
    job_.restart(
        [inquiry = inquiry_](const std::stop_token& stop) { return trace::full_answer(inquiry, stop); },
        [this](items::Result<trace::Answer> result) {
            auto answer = result ? std::move(*result) : trace::first_answer(inquiry_);
            if (!result)
                answer.problem = result.error().toStdString();
            show_answer(std::make_shared<const trace::Answer>(std::move(answer)), false);
        });
}

void TraceView::show_answer(const std::shared_ptr<const trace::Answer>& answer, bool loading) {
    answer_card_->set_title(qt(answer->question));
    answer_card_->set_subtitle(
        awaits_past_ ? QString() : tr("as of %1").arg(clock_time(view_state_, inquiry_.moment->time)));
    sentence_->setText(theme::breakable(clipped(answer->sentence)));
    sentence_->set_tone(answer->severity ? state::tone_of(*answer->severity) : Tone::Normal);
    QStringList evidence;
    for (const auto& line : answer->evidence)
        evidence.append(clipped(line));
    show_text(*evidence_, evidence.join(u'\n'));
    delete_items(*links_);
    for (const auto& [caption, question] : answer->further) {
        auto* link = theme::button(theme::plain_caption(qt(caption)), theme::ButtonKind::Link);
        link->setFont(theme::font(1, QFont::DemiBold));
        connect(link, &QPushButton::clicked, this,
                [this, question] { Q_EMIT view_state_.question_asked(question); });
        add_shown(*links_, link);
    }
    links_->addStretch();

    const Kind kind = inquiry_.question.kind;
    transaction_->show_answer(answer, qt(inquiry_.name_of(inquiry_.question.server)), loading);
    repairs_->show_repairs(answer->repairs, inquiry_);
    const bool weighs = answer->workers_matter;
    main_side_->setVisible(kind != Kind::Workers);
    workers_->setVisible(weighs);
    advice_side_->setVisible(weighs || !answer->repairs.empty());
    workers_->set_title(kind == Kind::Workers ? qt(answer->question) : tr("Would more workers help?"));
    if (loading || !weighs)
        workers_->show_message({});
    else
        workers_->weigh(inquiry_, trace::backlog_start(inquiry_, *answer));
}

} // namespace relaylens::tracing
