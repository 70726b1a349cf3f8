#pragma once

namespace relaylens::events {

class ListCard;

/// Gives the card's list its context menu, to filter, copy and export, and its Copy shortcut.
void add_list_menu(ListCard& card);

} // namespace relaylens::events
