#pragma once

#include <string>
#include <string_view>

// What the HTML and its SVG figures share.
namespace relaylens::report {

/// Safe within an element or a quoted attribute.
std::string escaped(std::string_view text);

/// At most `letters` long, with an ellipsis in the middle: names often differ only at their end.
std::string shortened(std::string_view text, std::size_t letters);

// resources/styles/report.css has this width and these colours too.
constexpr int figure_width = 880;

/// A report is a document for paper as much as for a screen, so it is always light.
namespace ink {
constexpr std::string_view text = "#1f2430";
constexpr std::string_view muted = "#5f6775";
constexpr std::string_view rule = "#d9dde4";
constexpr std::string_view wash = "#f1f3f6";
constexpr std::string_view good = "#1a7f4b";
constexpr std::string_view warning = "#a15c00";
constexpr std::string_view bad = "#c22f2f";
} // namespace ink

/// `description` is for those who cannot see it.
std::string svg_figure(int height, std::string_view description, std::string_view content);
std::string svg_text(double x, double y, std::string_view text, std::string_view color = ink::muted,
                     std::string_view attributes = {});

} // namespace relaylens::report
