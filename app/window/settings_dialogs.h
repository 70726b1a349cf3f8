#pragma once

#include "ui/connect/server_book.h"

// Dialogs over `window` that save their answers in `book`.
namespace relaylens::window {

/// The addresses that are connected without asking.
void ask_for_patterns(connect::ServerBook& book, QWidget* window);
void ask_for_thresholds(connect::ServerBook& book, QWidget* window);

} // namespace relaylens::window
