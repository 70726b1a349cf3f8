#include "ui/theme/text.h"

#include "models/base/text.h"

namespace relaylens::theme {

using namespace Qt::StringLiterals;

QString plain_tooltip(const QString& text) {
    return text.isEmpty() ? text : u"<p style='white-space: pre-wrap'>%1</p>"_s.arg(text.toHtmlEscaped());
}

QString breakable(const QString& text) {
    constexpr int max_word = 24;
    constexpr char16_t zero_width_space = 0x200b;
    QString result;
    for (const QStringView word : text.tokenize(u' ')) {
        // Between the parts of a name or a list where there are such, else anywhere.
        for (int run = 0; const QChar character : word) {
            if (++run > max_word && !character.isLowSurrogate())
                result.append(QChar(zero_width_space));
            result.append(character);
            if (word.size() > max_word && "._,:/"_L1.contains(character))
                result.append(QChar(zero_width_space));
            if (character.isSpace() || "._,:/-"_L1.contains(character))
                run = 0;
        }
        result.append(u' ');
    }
    result.chop(1);
    return result;
}

QString plain_caption(QString text) {
    text = qt(printable(text.toStdString())); // A menu shows what follows a tab as keys.
    return text.replace(u'&', "&&"_L1);
}

} // namespace relaylens::theme
