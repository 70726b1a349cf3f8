#pragma once

#include "ui/topology/diagram.h"

#include <QWidget>

namespace relaylens::topology {

/// Shows the diagram, to be zoomed, panned and clicked. It keeps everything in sight until the user moves it.
class GraphView : public QWidget {
    Q_OBJECT

public:
    explicit GraphView(state::ViewState& view_state, QWidget* parent = nullptr);

    void fit();
    /// Where the server's card is in this widget.
    QRectF card_of(const state::Server& server) const { return view_.mapRect(diagram_.card_of(server)); }

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    void refresh();
    QPointF in_diagram(QPointF point) const { return view_.inverted().map(point); }
    double fitting_scale() const;
    void zoom(double factor, QPointF around);
    void pan(QPointF distance);
    void select_towards(QPointF direction);
    QString description_of(const state::Server& server) const;

    state::ViewState& view_state_;
    Diagram diagram_;
    QTransform view_;
    bool fitted_ = true;
    std::optional<state::ServerKey> shown_selection_;
    QPointF pressed_at_;
    std::optional<QPointF> dragged_to_;
};

} // namespace relaylens::topology
