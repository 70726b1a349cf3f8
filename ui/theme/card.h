#pragma once

#include <QFrame>

class QBoxLayout;
class QButtonGroup;
class QSplitter;

namespace relaylens::theme {

class ElidedLabel;

/// A rounded panel: a header of title, subtitle and tools, above a body. An empty title takes no room.
class Card : public QFrame {
    Q_OBJECT

public:
    explicit Card(const QString& title = {}, QWidget* parent = nullptr);

    void set_title(const QString& title);
    void set_subtitle(const QString& subtitle);
    /// At the right of the header. One with `stretch` takes the free room.
    void add_tool(QWidget* tool, int stretch = 0);
    /// Tools of which one is checked, at first the first. Their ids count from zero.
    QButtonGroup* add_choices(const QStringList& captions);
    /// Below what is already there.
    void add_body(QWidget* body, int stretch = 1);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    ElidedLabel* title_;
    ElidedLabel* subtitle_;
    QBoxLayout* header_;
    QBoxLayout* body_;
    int spacer_index_ = 0;
};

/// Holds cards a `gap` apart and shares its room among them by weight.
QSplitter* splitter(Qt::Orientation orientation, std::initializer_list<std::pair<QWidget*, int>> weighted);

} // namespace relaylens::theme
