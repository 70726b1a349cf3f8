#include "ui/findings/finding_item.h"

#include "models/findings/catalogue.h"
#include "models/report/words/words.h"
#include "ui/state/appearance.h"
#include "ui/theme/messages.h"
#include "ui/theme/paragraph.h"
#include "ui/theme/text.h"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QMenu>
#include <QPainter>
#include <QtEvents>

namespace relaylens::findings {
namespace {

using namespace Qt::StringLiterals;
using theme::ButtonKind;
using theme::qt;
using theme::Tone;

constexpr qsizetype max_text = 1500;
constexpr qsizetype max_open_evidence = 140;

QString evidence_of(const report::Words& words) {
    QStringList lines;
    for (const auto& line : words.evidence)
        lines.append(qt(line));
    return lines.join(u'\n');
}

QString link_caption(const std::optional<trace::Question>& question) {
    if (!question)
        return FindingItem::tr("Open transaction");
    switch (question->kind) {
    case trace::Question::Kind::Stopped: return FindingItem::tr("Show the row");
    case trace::Question::Kind::Errant: return FindingItem::tr("Show its rows");
    default: return FindingItem::tr("Show why");
    }
}

/// Clicks and the context menu go to the item, which copies the whole finding.
theme::Label* inert_paragraph(Tone tone = Tone::Normal) {
    auto* label = theme::paragraph({}, tone);
    label->setTextInteractionFlags(Qt::NoTextInteraction);
    return label;
}

} // namespace

FindingItem::FindingItem(state::ViewState& view_state, QWidget* parent)
    : QWidget(parent), view_state_(view_state), sign_(new theme::Label), summary_(inert_paragraph()),
      evidence_(inert_paragraph()), origin_(inert_paragraph(Tone::Muted)),
      show_evidence_(theme::button(tr("Evidence"), ButtonKind::Link)),
      open_transaction_(theme::button({}, ButtonKind::Link)),
      show_repair_(theme::button(tr("Repair SQL"), ButtonKind::Link)),
      mute_(theme::button({}, ButtonKind::Link)), repair_(new theme::Snippet) {
    summary_->setFont(theme::font(1, QFont::DemiBold));
    origin_->setFont(theme::font(0.9));
    open_transaction_->setFont(theme::font(1, QFont::DemiBold));
    show_evidence_->setCheckable(true);
    show_repair_->setCheckable(true);

    auto* links = new QHBoxLayout;
    links->setSpacing(theme::padding);
    for (auto* link : {open_transaction_, show_evidence_, show_repair_, mute_})
        links->addWidget(link);
    links->addStretch();

    auto* text = new QVBoxLayout;
    text->setSpacing(4);
    for (auto* label : {summary_, evidence_, origin_})
        text->addWidget(label);
    text->addLayout(links);
    text->addWidget(repair_);
    repair_->hide();

    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(theme::padding, theme::gap, theme::padding, theme::gap);
    row->addWidget(sign_, 0, Qt::AlignTop);
    row->addLayout(text, 1);

    connect(open_transaction_, &QPushButton::clicked, this, [this] {
        if (question_)
            Q_EMIT view_state_.question_asked(*question_);
        else
            Q_EMIT view_state_.transaction_requested(link_->server, link_->place);
    });
    connect(show_evidence_, &QPushButton::toggled, evidence_, &QWidget::setVisible);
    connect(show_repair_, &QPushButton::toggled, this, [this] {
        answering_.cancel();
        answered_.reset();
        show_repair();
    });
    connect(mute_, &QPushButton::clicked, this, [this] {
        Q_EMIT view_state_.mute_requested(finding_.server, std::string(finding_.code.name), !finding_.muted);
    });
}

/// Where Trace has an exact script, this is the same one.
void FindingItem::show_repair() {
    repair_->setVisible(show_repair_->isChecked());
    if (!show_repair_->isChecked())
        return;
    const auto show_own = [this] {
        repair_->set_text(qt(finding_.details->repair.sql()), tr("Relaylens never runs it."));
    };
    if (!question_ || question_->kind == trace::Question::Kind::Behind || view_state_.past()) {
        answering_.cancel();
        answered_.reset();
        return show_own();
    }
    const auto live = view_state_.shared_live();
    const trace::Inquiry inquiry{*question_, live, live, view_state_.logins()};
    const auto show_safest = [this, inquiry, show_own](const std::vector<trace::Repair>& repairs) {
        if (repairs.empty() || repairs.front().steps.empty())
            return show_own();
        const auto& safest = repairs.front();
        repair_->set_text(
            qt(safest.sql()),
            tr("%1. Run it on %2.").arg(qt(report::title_of(safest)), qt(inquiry.name_of(*safest.run_on))));
    };
    // That for errant transactions takes no server, and so keeps up with them.
    if (question_->kind == trace::Question::Kind::Errant)
        return show_safest(trace::first_answer(inquiry).repairs);
    if (answered_ && !trace::outdates(inquiry, *answered_))
        return;
    answered_ = inquiry;
    repair_->set_text({}, tr("Asking the servers…"));
    answering_.restart(
        [inquiry](const std::stop_token& stop) { return trace::full_answer(inquiry, stop).repairs; },
        [show_safest](const auto& repairs) { show_safest(repairs.value_or(std::vector<trace::Repair>())); });
}

void FindingItem::set_finding(const replication::Finding& finding) {
    finding_ = finding;
    const auto words = report::words_of(finding);
    question_ = trace::question_about(finding);
    link_ = trace::link_of(finding.gtids, finding.server, view_state_.live());
    const Tone tone = finding.muted ? Tone::Muted : state::tone_of(finding.severity);
    sign_->setText(theme::sign(tone));
    sign_->set_tone(tone);
    summary_->setText(theme::breakable(theme::shortened(qt(words.summary), max_text)));
    summary_->set_tone(tone);
    const QString evidence = evidence_of(words);
    // Long evidence is folded away, or one finding would push the others out of sight. It stays so while
    // its figures change.
    folded_ = folded_ || evidence.size() > max_open_evidence;
    evidence_->setText(theme::breakable(theme::shortened(evidence, max_text)));
    evidence_->setVisible(folded_ ? show_evidence_->isChecked() : !evidence.isEmpty());
    show_evidence_->setVisible(folded_);
    origin_->setText(tr("%1 · since %2").arg(qt(finding.code.name), clock_time(view_state_, finding.since)));

    open_transaction_->setText(link_caption(question_));
    open_transaction_->setVisible(question_ || link_);
    const bool has_repair = !finding.details->repair.steps.empty();
    show_repair_->setVisible(has_repair);
    show_repair_->setChecked(has_repair && show_repair_->isChecked());
    show_repair();
    mute_->setVisible(!view_state_.past());
    mute_->setText(finding.muted ? tr("Unmute") : tr("Mute"));
    setAccessibleName(theme::shortened(qt(words.summary), max_text));
    update();
}

QString FindingItem::as_text() const {
    const auto words = report::words_of(finding_);
    QStringList parts{qt(words.summary), evidence_of(words), qt(finding_.gtids), origin_->text(),
                      qt(finding_.details->repair.sql())};
    parts.removeAll(QString());
    return parts.join(u'\n');
}

void FindingItem::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    if (view_state_.selected() && view_state_.selected()->key == finding_.server)
        painter.fillRect(0, 0, 3, height(), theme::colors().accent);
    painter.fillRect(0, height() - 1, width(), 1, theme::colors().border);
}

void FindingItem::mousePressEvent(QMouseEvent* /*event*/) {
    view_state_.select(finding_.server);
}

void FindingItem::contextMenuEvent(QContextMenuEvent* event) {
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->addAction(tr("Copy finding"), this, [this] { QApplication::clipboard()->setText(as_text()); });
    menu->popup(event->globalPos());
}

} // namespace relaylens::findings
