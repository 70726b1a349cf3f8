#pragma once
#include "ui/state/view_state.h"

class QBoxLayout;
class QLabel;
class QLayout;
class QWidget;

// What the cards of this view are made of.
namespace relaylens::tracing {

/// Hides the label while it has no text.
void show_text(QLabel& label, const QString& text);
/// A column with the padding of a card, on a new widget.
QBoxLayout* padded_column();
/// At once, where a layout would leave it hidden until the next turn of the event loop.
void add_shown(QLayout& layout, QWidget* widget);
void delete_items(QLayout& layout);

/// A GTID with its server's name for the UUID. Any other place stays as it is.
QString named_place(const state::ViewState& view_state, const std::string& place);

} // namespace relaylens::tracing
