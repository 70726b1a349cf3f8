#pragma once

#include <QColor>
#include <QFont>

// Every colour and font of the window. Ask for them when painting and keep none: when the scheme changes,
// each widget is repainted and gets a QEvent::PaletteChange.
namespace relaylens::theme {

enum class Scheme { System, Light, Dark };

/// What a piece of text or a mark means. Always pair it with a word or a sign.
enum class Tone { Normal, Muted, Accent, Good, Warning, Bad };

struct Colors {
    QColor window;  ///< Behind the cards.
    QColor surface; ///< Of cards, bars and lists.
    QColor border;
    QColor selection; ///< Behind selected text, which keeps its own colour.
    QColor text;
    QColor muted;
    QColor accent;
    QColor good;
    QColor warning;
    QColor bad;
    QColor removed; ///< Behind a value as it was.
    QColor added;   ///< Behind a value as it became.
    QColor bar;     ///< Of histograms.
};

/// Styles the whole application. Call it once the QApplication exists, and again to change the scheme.
void apply(Scheme scheme = Scheme::System);

const Colors& colors();
QColor color(Tone tone);
/// For the lines of a chart. They repeat after `series_color_count`.
QColor series_color(std::size_t index);
constexpr std::size_t series_color_count = 8;
QColor with_alpha(QColor color, float alpha);

/// The application's font, scaled.
QFont font(double scale = 1, QFont::Weight weight = QFont::Normal);
QFont monospace_font();

/// Between cards, and around them.
constexpr int gap = 10;
/// Between a card's edge and its text.
constexpr int padding = 12;
constexpr int corner_radius = 8;
/// Of the rows of lists and tables.
int row_height();

} // namespace relaylens::theme
