#pragma once

#include <QWidget>

#include <memory>

namespace relaylens::events {

class EventsView;

/// Figures on the transactions that an EventsView lists. A click on any of them lists its transactions there,
/// which is announced by EventsView::opened. Nothing is read while this view is hidden.
class ActivityView : public QWidget {
    Q_OBJECT

public:
    explicit ActivityView(EventsView& events, QWidget* parent = nullptr);
    ~ActivityView() override;

protected:
    void showEvent(QShowEvent* event) override;

private:
    class Parts;
    std::unique_ptr<Parts> parts_;
};

} // namespace relaylens::events
