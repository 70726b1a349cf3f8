#include "ui/topology/graph_view.h"

#include "ui/state/server_actions.h"
#include "ui/theme/text.h"

#include <QApplication>
#include <QPainter>
#include <QToolTip>
#include <QtEvents>

#include <cmath>

namespace relaylens::topology {

using namespace Qt::StringLiterals;

constexpr double max_fitting_scale = 1.15;
constexpr double max_scale = 2.5;
constexpr double zoom_step = 1.25;

GraphView::GraphView(state::ViewState& view_state, QWidget* parent)
    : QWidget(parent), view_state_(view_state), diagram_(view_state) {
    setAccessibleName(tr("Topology graph"));
    setFocusPolicy(Qt::StrongFocus);
    setMouseTracking(true);
    setMinimumHeight(120);
    connect(&view_state, &state::ViewState::changed, this, &GraphView::refresh);
    refresh();
}

void GraphView::refresh() {
    if (diagram_.update() && fitted_)
        fit();
    if (const auto* selected = view_state_.selected()) {
        const bool is_new = std::exchange(shown_selection_, selected->key) != selected->key;
        if (is_new && !fitted_ && !card_of(*selected).intersects(rect()))
            pan(rect().center() - card_of(*selected).center());
        setAccessibleDescription(description_of(*selected));
    }
    update();
}

QString GraphView::description_of(const state::Server& server) const {
    QStringList lines{
        theme::qt(server.name), state_of(view_state_, server).text, traits_of(view_state_, server),
        server.status ? headline_of(view_state_, server).text : QString(), theme::qt(server.problem)};
    lines.removeAll(QString());
    return lines.join(u'\n');
}

double GraphView::fitting_scale() const {
    const QRectF bounds = diagram_.bounds();
    return std::min({max_fitting_scale, width() / bounds.width(), height() / bounds.height()});
}

void GraphView::fit() {
    const double scale = fitting_scale();
    const QPointF shift = QRectF(rect()).center() - diagram_.bounds().center() * scale;
    view_ = QTransform(scale, 0, 0, scale, shift.x(), shift.y());
    fitted_ = true;
    update();
}

void GraphView::zoom(double factor, QPointF around) {
    if (view_.m11() * factor <= fitting_scale()) {
        fit();
        return;
    }
    factor = std::min(factor, max_scale / view_.m11());
    view_ *= QTransform::fromScale(factor, factor);
    pan(around * (1 - factor));
}

void GraphView::pan(QPointF distance) {
    // The diagram keeps touching the middle, so that it cannot be lost.
    const QRectF shown = view_.mapRect(diagram_.bounds());
    const QPointF middle = rect().center();
    view_ *= QTransform::fromTranslate(
        std::clamp(distance.x(), middle.x() - shown.right(), middle.x() - shown.left()),
        std::clamp(distance.y(), middle.y() - shown.bottom(), middle.y() - shown.top()));
    fitted_ = false;
    update();
}

void GraphView::select_towards(QPointF direction) {
    if (!view_state_.selected())
        return;
    const QPointF from = diagram_.card_of(*view_state_.selected()).center();
    const state::Server* nearest = nullptr;
    double least = std::numeric_limits<double>::max();
    for (const auto* server : view_state_.servers()) {
        const QPointF way = diagram_.card_of(*server).center() - from;
        const double ahead = QPointF::dotProduct(way, direction);
        const double cost = ahead + 2 * (way - direction * ahead).manhattanLength();
        if (ahead > 1 && cost < least) {
            nearest = server;
            least = cost;
        }
    }
    if (nearest)
        view_state_.select(nearest->key);
}

bool GraphView::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const auto* server = diagram_.server_at(in_diagram(help->pos()));
    QToolTip::showText(help->globalPos(), server ? theme::plain_tooltip(description_of(*server)) : QString(),
                       this, server ? card_of(*server).toRect() : QRect());
    return true;
}

void GraphView::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setTransform(view_);
    diagram_.paint(painter, view_.inverted().mapRect(QRectF(rect())), view_.m11());
}

void GraphView::resizeEvent(QResizeEvent* /*event*/) {
    if (fitted_)
        fit();
}

void GraphView::mousePressEvent(QMouseEvent* event) {
    pressed_at_ = event->position();
    if (const auto* server = diagram_.server_at(in_diagram(pressed_at_)))
        view_state_.select(server->key);
}

void GraphView::mouseMoveEvent(QMouseEvent* event) {
    const QPointF place = event->position();
    const bool moved = (place - pressed_at_).manhattanLength() >= QApplication::startDragDistance();
    if ((event->buttons() & Qt::LeftButton) && (dragged_to_ || moved)) {
        pan(place - dragged_to_.value_or(pressed_at_));
        dragged_to_ = place;
        setCursor(Qt::ClosedHandCursor);
    } else {
        setCursor(diagram_.is_on_link(in_diagram(place), view_.m11()) ? Qt::PointingHandCursor
                                                                      : Qt::ArrowCursor);
    }
}

void GraphView::mouseReleaseEvent(QMouseEvent* event) {
    unsetCursor();
    const QPointF point = in_diagram(event->position());
    if (!std::exchange(dragged_to_, {}) && event->button() == Qt::LeftButton &&
        diagram_.is_on_link(point, view_.m11()))
        request_first_action(view_state_, *diagram_.server_at(point));
}

void GraphView::mouseDoubleClickEvent(QMouseEvent* event) {
    const QPointF point = in_diagram(event->position());
    if (diagram_.is_on_link(point, view_.m11()))
        dragged_to_ = event->position(); // The first click has followed the link; the release must not.
    else if (const auto* server = diagram_.server_at(point))
        request_first_action(view_state_, *server);
    else
        fit();
}

void GraphView::wheelEvent(QWheelEvent* event) {
    zoom(std::pow(zoom_step, event->angleDelta().y() / double{QWheelEvent::DefaultDeltasPerStep}),
         event->position());
}

void GraphView::keyPressEvent(QKeyEvent* event) {
    const auto* selected = view_state_.selected();
    const QPointF focus = selected ? card_of(*selected).center() : QPointF(rect().center());
    switch (event->key()) {
    case Qt::Key_Left: select_towards({-1, 0}); break;
    case Qt::Key_Right: select_towards({1, 0}); break;
    case Qt::Key_Up: select_towards({0, -1}); break;
    case Qt::Key_Down: select_towards({0, 1}); break;
    case Qt::Key_Plus:
    case Qt::Key_Equal: zoom(zoom_step, focus); break;
    case Qt::Key_Minus: zoom(1 / zoom_step, focus); break;
    case Qt::Key_0: fit(); break;
    case Qt::Key_Return:
    case Qt::Key_Enter:
        if (selected)
            request_first_action(view_state_, *selected);
        break;
    default: event->ignore();
    }
}

void GraphView::contextMenuEvent(QContextMenuEvent* event) {
    if (event->reason() == QContextMenuEvent::Keyboard || diagram_.server_at(in_diagram(event->pos())))
        pop_up_server_menu(view_state_, this, event->globalPos());
}

} // namespace relaylens::topology
