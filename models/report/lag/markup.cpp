#include "models/report/lag/markup.h"

#include "models/base/text.h"
#include "models/base/utf8.h"

#include <fmt/format.h>

namespace relaylens::report {

std::string escaped(std::string_view text) {
    std::string safe;
    for (const char c : printable(text)) {
        if (std::string_view("&<>\"'").contains(c))
            safe += fmt::format("&#{};", static_cast<int>(c));
        else
            safe += c;
    }
    return safe;
}

std::string shortened(std::string_view text, std::size_t letters) {
    std::vector<std::size_t> starts;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (!continues_character(text[i]))
            starts.push_back(i);
    }
    if (starts.size() <= letters)
        return std::string(text);
    const std::size_t tail = letters / 3;
    return fmt::format("{}…{}", text.substr(0, starts[letters - tail - 1]),
                       text.substr(starts[starts.size() - tail]));
}

std::string svg_figure(int height, std::string_view description, std::string_view content) {
    return fmt::format(
        R"(<p><svg width="{0}" height="{1}" viewBox="0 0 {0} {1}" role="img" aria-label="{2}" )"
        R"(font-family="sans-serif" font-size="12">{3}</svg></p>)"
        "\n",
        figure_width, height, escaped(description), content);
}

std::string svg_text(double x, double y, std::string_view text, std::string_view color,
                     std::string_view attributes) {
    return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" fill="{}" {}>{}</text>)", x, y, color, attributes,
                       escaped(text));
}

} // namespace relaylens::report
