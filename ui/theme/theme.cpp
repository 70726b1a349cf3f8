#include "ui/theme/theme.h"

#include "models/resources/resources.h"
#include "ui/theme/style.h"

#include <QApplication>
#include <QFontDatabase>
#include <QPalette>
#include <QStyleHints>

#include <array>

namespace relaylens::theme {
namespace {

using namespace Qt::StringLiterals;

const Colors light_colors{.window = 0xf3f4f6,
                          .surface = 0xffffff,
                          .border = 0xdde1e6,
                          .selection = 0xe1ebfe,
                          .text = 0x1d2430,
                          .muted = 0x5f6979,
                          .accent = 0x1f5ee0,
                          .good = 0x157538,
                          .warning = 0xa84d08,
                          .bad = 0xc02020,
                          .removed = 0xfde4e4,
                          .added = 0xddf4e3,
                          .bar = 0x9bb7f2};

const Colors dark_colors{.window = 0x14171c,
                         .surface = 0x1c2028,
                         .border = 0x303743,
                         .selection = 0x24365a,
                         .text = 0xe4e8ef,
                         .muted = 0x9aa4b5,
                         .accent = 0x79a7ff,
                         .good = 0x5fcb8a,
                         .warning = 0xf0b050,
                         .bad = 0xff8282,
                         .removed = 0x41232a,
                         .added = 0x1c3729,
                         .bar = 0x4a6ba8};

constexpr std::array<QRgb, series_color_count> light_series{0x1f5ee0, 0xc2610c, 0x0d8f81, 0x9333ea,
                                                            0xd0277a, 0x5c8a0c, 0x0891c2, 0x7a5c3c};
constexpr std::array<QRgb, series_color_count> dark_series{0x79a7ff, 0xf5a04c, 0x3fd0bd, 0xc497fb,
                                                           0xf783b8, 0xa9d65a, 0x62d3f5, 0xc9ab88};

Scheme chosen_scheme = Scheme::System;
bool dark_in_use = false;

QString style_sheet(const Colors& c) {
    QString sheet = QString::fromUtf8(resources::window_qss);
    for (const auto& [name, value] : {std::pair{"@window"_L1, c.window},
                                      {"@surface"_L1, c.surface},
                                      {"@border"_L1, c.border},
                                      {"@selection"_L1, c.selection},
                                      {"@text"_L1, c.text},
                                      {"@muted"_L1, c.muted},
                                      {"@accent"_L1, c.accent},
                                      {"@good"_L1, c.good},
                                      {"@warning"_L1, c.warning},
                                      {"@bad"_L1, c.bad}})
        sheet.replace(name, value.name());
    return sheet;
}

QPalette palette_of(const Colors& c) {
    QPalette palette(c.surface, c.window);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText,
                            QPalette::HighlightedText}) {
        palette.setColor(role, c.text);
        palette.setColor(QPalette::Disabled, role, c.muted);
    }
    palette.setColor(QPalette::Base, c.surface);
    palette.setColor(QPalette::ToolTipBase, c.surface);
    palette.setColor(QPalette::AlternateBase, c.window);
    palette.setColor(QPalette::PlaceholderText, c.muted);
    palette.setColor(QPalette::Highlight, c.selection);
    palette.setColor(QPalette::Accent, c.accent);
    palette.setColor(QPalette::Link, c.accent);
    palette.setColor(QPalette::Mid, c.border);
    return palette;
}

void restyle_application() {
    dark_in_use = chosen_scheme == Scheme::System
                      ? QApplication::styleHints()->colorScheme() == Qt::ColorScheme::Dark
                      : chosen_scheme == Scheme::Dark;
    QApplication::setPalette(palette_of(colors()));
    qApp->setStyleSheet(style_sheet(colors()));
}

} // namespace

void apply(Scheme scheme) {
    const bool first_time = qApp->styleSheet().isEmpty();
    if (std::exchange(chosen_scheme, scheme) == scheme && !first_time)
        return;
    if (first_time) {
        QApplication::setStyle(new Style);
        QObject::connect(QApplication::styleHints(), &QStyleHints::colorSchemeChanged, qApp,
                         restyle_application);
    }
    restyle_application();
}

const Colors& colors() {
    return dark_in_use ? dark_colors : light_colors;
}

QColor color(Tone tone) {
    const Colors& c = colors();
    return std::array{c.text, c.muted, c.accent, c.good, c.warning, c.bad}[std::to_underlying(tone)];
}

QColor series_color(std::size_t index) {
    return (dark_in_use ? dark_series : light_series)[index % series_color_count];
}

QColor with_alpha(QColor color, float alpha) {
    color.setAlphaF(alpha);
    return color;
}

QFont font(double scale, QFont::Weight weight) {
    QFont result = QApplication::font();
    result.setPointSizeF(result.pointSizeF() * scale);
    result.setWeight(weight);
    return result;
}

QFont monospace_font() {
    QFont result = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    result.setPointSizeF(QApplication::font().pointSizeF());
    return result;
}

int row_height() {
    return QFontMetrics(QApplication::font()).height() + 10;
}

} // namespace relaylens::theme
