#include "ui/topology/diagram.h"

#include "models/base/text.h"
#include "models/topology/graph.h"
#include "models/topology/wording.h"
#include "ui/theme/messages.h"
#include "ui/theme/text.h"

#include <QPainter>
#include <QPainterPath>

namespace relaylens::topology {
namespace {

using namespace Qt::StringLiterals;
using replication::Health;
using state::Phrase;
using state::Server;
using state::ViewState;
using theme::qt;
using theme::Tone;

constexpr std::size_t max_full_cards = 12;
constexpr double arrow_length = 7;

/// The share of its usual size below which text is not legible.
double min_text() {
    constexpr double pixels = 8.5;
    return pixels / QFontInfo(theme::font()).pixelSize();
}

QRectF area_of(const drawing::Rect& rect) {
    return {rect.left, rect.top, rect.width, rect.height};
}

drawing::Spacing spacing_for(bool compact, std::span<const Server* const> servers) {
    const QFontMetricsF metrics(theme::font());
    const double digit = metrics.horizontalAdvance(u'0');
    if (compact) {
        double name = 0;
        for (const auto* server : servers)
            name += metrics.horizontalAdvance(qt(server->name)) / static_cast<double>(servers.size());
        return {{std::clamp(name + digit * 8, digit * 23, digit * 40), metrics.height() + 12}, digit * 7, 8};
    }
    return {{digit * 29 + 2 * theme::padding, metrics.height() * 3.5 + 20}, digit * 15, 18};
}

/// Returns the width taken.
double draw_text(QPainter& painter, const QRectF& area, Qt::Alignment side, const Phrase& phrase,
                 const QFont& font, Qt::TextElideMode elision = Qt::ElideRight) {
    const QFontMetricsF metrics(font);
    const QString text = metrics.elidedText(phrase.text, elision, area.width());
    painter.setFont(font);
    painter.setPen(theme::color(phrase.tone));
    painter.drawText(area, static_cast<int>(side | Qt::AlignVCenter) | Qt::TextSingleLine, text);
    return metrics.horizontalAdvance(text);
}

/// To the left edge of `to`. Between cards of one column, a bow: downwards on the left, upwards on the right.
void draw_arrow(QPainter& painter, const QRectF& from, const QRectF& to, double column_gap, Tone tone,
                Qt::PenStyle style) {
    const bool bow = from.right() > to.left();
    const bool upwards = bow && to.top() < from.top();
    const double direction = upwards ? -1 : 1;
    const double shift = bow ? direction * from.height() / 4 : 0;
    const QPointF start(bow && !upwards ? from.left() : from.right(), from.center().y() + shift);
    const QPointF tip(upwards ? to.right() : to.left(), to.center().y() - shift);
    const QPointF end = tip - QPointF(direction * arrow_length, 0);

    QPainterPath path(start);
    if (bow) {
        const QPointF reach(-direction * column_gap * 0.3, 0);
        path.cubicTo(start + reach, end + reach, end);
    } else {
        // The turn comes early and in the last gap, which leaves a level stretch for the label.
        const double turn = std::max(start.x(), tip.x() - column_gap);
        const double width = column_gap * 0.5;
        path.lineTo(turn, start.y());
        path.cubicTo({turn + width * 0.6, start.y()}, {turn + width * 0.2, end.y()}, {turn + width, end.y()});
        path.lineTo(end);
    }
    const QColor color = theme::color(tone);
    painter.strokePath(path, QPen(color, 1.4, style, Qt::FlatCap));
    painter.setPen(Qt::NoPen);
    painter.setBrush(color);
    painter.drawPolygon(QPolygonF{tip, end + QPointF(0, 4), end - QPointF(0, 4)});
}

QFont why_font() {
    return theme::font(0.95, QFont::DemiBold);
}

std::uint64_t hop_backlog(const replication::Channel& channel) {
    return channel.not_received.value_or(0) + channel.not_applied.value_or(0);
}

QString arrow_label(const Server& server, const replication::Channel& channel) {
    if (!replication::is_answering(server))
        return {};
    if (channel.health == Health::Lagging && hop_backlog(channel) > 0)
        return ViewState::tr("%1 behind").arg(qt(format_count(hop_backlog(channel))));
    if (channel.health > Health::Lagging)
        return qt(name_of(std::min(channel.health, Health::Stopped)));
    return server.status->semisync_replica ? ViewState::tr("semi-sync") : qt(channel.status.name);
}

} // namespace

bool Diagram::update() {
    const auto& servers = view_state_.servers();
    index_.clear();
    for (const auto* server : servers)
        index_.emplace(server->key, index_.size());

    auto nodes = drawing::nodes_of(servers);
    if (nodes == nodes_)
        return false;

    nodes_ = std::move(nodes);
    compact_ = nodes_.size() > max_full_cards;
    spacing_ = spacing_for(compact_, servers);
    layout_ = lay_out(nodes_, spacing_);
    shares_arrow_.assign(nodes_.size(), false);
    for (const auto& frame : layout_.frames) {
        for (const auto member : frame.members)
            shares_arrow_[member] = frame.source.has_value();
    }
    return true;
}

QRectF Diagram::bounds() const {
    const double side = spacing_.column_gap * 0.25;
    return QRectF(0, 0, layout_.size.width, layout_.size.height)
        .adjusted(-side, -spacing_.row_gap, side, spacing_.row_gap);
}

QRectF Diagram::card_of(const Server& server) const {
    return area_of(layout_.cards[index_.at(server.key)]);
}

const Server* Diagram::server_at(QPointF point) const {
    const auto card =
        std::ranges::find_if(layout_.cards, [&](const auto& rect) { return area_of(rect).contains(point); });
    return card == layout_.cards.end() ? nullptr : view_state_.servers()[card - layout_.cards.begin()];
}

bool Diagram::is_on_link(QPointF point, double scale) const {
    const Server* server = server_at(point);
    if (compact_ || scale < min_text() || !server)
        return false;
    const QRectF card = card_of(*server);
    return why_link_of(*server).contains(point) || (headline_of(view_state_, *server).tone == Tone::Accent &&
                                                    point.y() > card.top() + card.height() * 0.6);
}

QRectF Diagram::why_link_of(const Server& server) const {
    if (compact_ || !replication::is_answering(server) || !trace::question_about(server))
        return {};
    QRectF link = card_of(server).adjusted(0, 0, -theme::padding, -6);
    link.setTop(link.top() + link.height() * 0.66);
    link.setLeft(link.right() - QFontMetricsF(why_font()).horizontalAdvance(ViewState::tr("Why?")) - 8);
    return link;
}

void Diagram::paint(QPainter& painter, const QRectF& visible, double scale) const {
    for (const auto& frame : layout_.frames)
        paint_frame(painter, frame);
    for (std::size_t node = 0; node < nodes_.size(); ++node) {
        if (!shares_arrow_[node])
            paint_arrows(painter, node, !compact_ && scale >= min_text());
    }
    for (const auto* server : view_state_.servers()) {
        if (card_of(*server).intersects(visible))
            paint_card(painter, *server, scale);
    }
}

void Diagram::paint_frame(QPainter& painter, const drawing::Frame& frame) const {
    const QRectF area = area_of(frame.area);
    painter.setPen(frame.source ? theme::colors().border : theme::colors().muted);
    painter.setBrush(theme::colors().window);
    painter.drawRoundedRect(area, theme::corner_radius, theme::corner_radius);
    if (frame.source) {
        draw_arrow(painter, area_of(layout_.cards[*frame.source]), area, spacing_.column_gap, Tone::Muted,
                   Qt::SolidLine);
    } else if (!compact_) {
        const QFont font = theme::font(0.85);
        const QString title = ViewState::tr("group");
        QRectF tab(area.topLeft(), QFontMetricsF(font).size(0, title) + QSizeF(10, 0));
        tab.translate(theme::padding, -tab.height() / 2);
        painter.fillRect(tab, theme::colors().surface);
        draw_text(painter, tab, Qt::AlignHCenter, {title, Tone::Muted}, font);
    }
}

void Diagram::paint_arrows(QPainter& painter, std::size_t replica, bool labelled) const {
    const Server& server = *view_state_.servers()[replica];
    const QRectF card = area_of(layout_.cards[replica]);
    std::vector<const replication::Channel*> channels;
    for (const auto& channel : server.channels) {
        if (channel.source && traits_of(channel.kind).reads_binlog)
            channels.push_back(&channel);
    }
    const auto source_card = [&](const auto* channel) {
        return area_of(layout_.cards[index_.at(*channel->source)]);
    };
    std::ranges::stable_sort(channels, {}, [&](const auto* channel) { return source_card(channel).top(); });

    // Each channel arrives at a part of the card's edge of its own.
    QRectF port = card;
    port.setHeight(card.height() / static_cast<double>(std::max<std::size_t>(channels.size(), 1)));
    for (const auto* channel : channels) {
        const bool known = replication::is_answering(server);
        const Tone health = state::tone_of(channel->health);
        const Tone tone = known && state::is_alarming(health) ? health : Tone::Muted;
        const QRectF source = source_card(channel);
        draw_arrow(painter, source, port, spacing_.column_gap, tone,
                   !known              ? Qt::DotLine
                   : tone == Tone::Bad ? Qt::DashLine
                                       : Qt::SolidLine);
        if (labelled && source.right() < card.left()) {
            const QFont font = theme::font(0.85);
            QRectF label(0, 0, spacing_.column_gap * 0.8, QFontMetricsF(font).height());
            // Above the line, unless the line comes from above.
            const bool below = source.center().y() < port.center().y() - 1;
            label.moveTopRight(
                {card.left() - arrow_length - 2, port.center().y() + (below ? 3 : -3 - label.height())});
            draw_text(painter, label, Qt::AlignRight, {arrow_label(server, *channel), tone}, font);
        }
        port.translate(0, port.height());
    }
}

void Diagram::paint_card(QPainter& painter, const Server& server, double scale) const {
    const QRectF card = card_of(server);
    const Phrase state = state_of(view_state_, server);
    const bool selected = &server == view_state_.selected();
    const bool alarming = state::is_alarming(state.tone);
    const bool monitored = replication::is_monitored(server);
    const bool short_text = compact_ || scale < min_text();

    const QColor edge = selected    ? theme::colors().accent
                        : alarming  ? theme::with_alpha(theme::color(state.tone), 0.6F)
                        : monitored ? theme::colors().border
                                    : theme::colors().muted;
    const QPen pen(edge, (selected ? 2 : 1) / std::min(scale, 1.0), monitored ? Qt::SolidLine : Qt::DashLine);
    const double radius = compact_ ? 4 : theme::corner_radius;
    painter.setPen(pen);
    painter.setBrush(theme::colors().surface);
    painter.drawRoundedRect(card, radius, radius);
    if (alarming) {
        painter.setPen(Qt::NoPen);
        painter.setBrush(theme::with_alpha(theme::color(state.tone), short_text ? 0.18F : 0.05F));
        painter.drawRoundedRect(card, radius, radius);
    }
    if (short_text)
        paint_short_text(painter, server, state, scale);
    else
        paint_full_text(painter, server, state);
}

void Diagram::paint_full_text(QPainter& painter, const Server& server, const Phrase& state) const {
    const QRectF inside = card_of(server).adjusted(theme::padding, 7, -theme::padding, -6);
    QRectF row = inside;
    row.setHeight(inside.height() * 0.32);
    const double state_width =
        draw_text(painter, row, Qt::AlignRight, {state.with_sign(), state.tone}, theme::font(0.9));
    draw_text(painter, row.adjusted(0, 0, -state_width - 6, 0), Qt::AlignLeft, {qt(server.name)},
              theme::font(1.05, QFont::DemiBold), Qt::ElideMiddle);
    row.translate(0, row.height());
    draw_text(painter, row, Qt::AlignLeft, {traits_of(view_state_, server), Tone::Muted}, theme::font(0.87));
    row.translate(0, row.height());
    row.setBottom(inside.bottom());
    const double figure_width = draw_text(painter, row, Qt::AlignLeft, headline_of(view_state_, server),
                                          theme::font(1.2, QFont::DemiBold));

    const QRectF why = why_link_of(server);
    row.setLeft(row.left() + std::max(figure_width + 10, row.width() * 0.58 - why.width()));
    if (!why.isEmpty()) {
        draw_text(painter, why, Qt::AlignRight, {ViewState::tr("Why?"), Tone::Accent}, why_font());
        row.setRight(why.left());
    }
    if (row.width() > 20)
        view_state_.trend(server).paint(painter, row.adjusted(0, 4, 0, -3), theme::color(state.tone));
}

void Diagram::paint_short_text(QPainter& painter, const Server& server, const Phrase& state,
                               double scale) const {
    // Zoomed out, the text grows against its card and says less, until there is room only for a sign.
    const QFont font = theme::font(std::max(1.0, min_text() / scale));
    const QFontMetricsF metrics(font);
    QRectF row = card_of(server).adjusted(7, 0, -7, 0);
    if (metrics.capHeight() * 1.25 > row.height()) {
        if (state::is_alarming(state.tone))
            draw_text(painter, row, Qt::AlignHCenter, {theme::sign(state.tone), state.tone},
                      theme::font(row.height() / QFontMetricsF(theme::font()).height()));
        return;
    }
    const Phrase name{qt(server.name), server.status ? Tone::Normal : Tone::Muted};
    if (row.height() > 2 * metrics.height()) {
        row.setTop(row.center().y() - metrics.height());
        row.setHeight(metrics.height());
        draw_text(painter, row, Qt::AlignLeft, name, font, Qt::ElideMiddle);
        row.translate(0, row.height());
        const double taken =
            draw_text(painter, row, Qt::AlignLeft, {state.with_sign(), state.tone}, font) + 10;
        if (const Phrase figure = headline_of(view_state_, server);
            replication::is_answering(server) && taken + metrics.horizontalAdvance(figure.text) < row.width())
            draw_text(painter, row, Qt::AlignRight, figure, font);
        return;
    }
    const bool roomy = row.width() > metrics.horizontalAdvance(u'0') * 17;
    if (roomy || state::is_alarming(state.tone))
        row.setLeft(row.left() + 4 +
                    draw_text(painter, row, Qt::AlignLeft, {theme::sign(state.tone), state.tone}, font));
    if (roomy && replication::is_answering(server)) {
        Phrase figure = headline_of(view_state_, server);
        if (figure.tone == Tone::Normal)
            figure.tone = Tone::Muted;
        row.setRight(row.right() - 6 - draw_text(painter, row, Qt::AlignRight, figure, font));
    }
    draw_text(painter, row, Qt::AlignLeft, name, font, Qt::ElideMiddle);
}

} // namespace relaylens::topology
