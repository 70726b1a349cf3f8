#include "ui/events/text_view.h"

#include "models/base/text.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

#include <QBoxLayout>
#include <QClipboard>
#include <QDialog>
#include <QDialogButtonBox>
#include <QGuiApplication>
#include <QPushButton>
#include <QRegularExpression>
#include <QSyntaxHighlighter>

namespace relaylens::events {
namespace {

using namespace Qt::StringLiterals;

class SqlHighlighter : public QSyntaxHighlighter {
public:
    using QSyntaxHighlighter::QSyntaxHighlighter;

protected:
    void highlightBlock(const QString& line) override {
        static const QRegularExpression tokens(
            uR"((/\*.*?\*/|--\s.*|#.*)|('(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")|`[^`]*`|\b(\d+(?:\.\d+)?)\b|\b()"
            "add|alter|and|as|begin|between|by|case|column|commit|create|database|default|delete|drop|"
            "duplicate|else|end|exists|from|grant|group|if|ignore|in|index|insert|into|is|join|key|left|like|"
            "limit|not|null|on|or|order|primary|rename|replace|rollback|savepoint|select|set|table|then|to|"
            R"(truncate|unique|update|values|view|when|where|xa)\b)"_s,
            QRegularExpression::CaseInsensitiveOption);
        using enum theme::Tone;
        constexpr std::array tone_of_group{Normal, Muted, Good, Warning, Accent};
        for (const QRegularExpressionMatch& token : tokens.globalMatch(line))
            setFormat(static_cast<int>(token.capturedStart()), static_cast<int>(token.capturedLength()),
                      theme::color(tone_of_group[token.lastCapturedIndex()]));
    }
};

} // namespace

TextView::TextView(Syntax syntax, QWidget* parent) : QPlainTextEdit(parent) {
    setReadOnly(true);
    setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    setFont(theme::monospace_font());
    setWordWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    if (syntax == Syntax::Sql)
        (new SqlHighlighter(this))->setDocument(document());
}

void TextView::show_text(std::string_view text) {
    // Laying out more would hold up the window.
    constexpr std::size_t limit = 16 << 10;
    QString shown = theme::qt(text.substr(0, limit));
    if (text.size() > limit)
        shown +=
            tr("\n… and %1 more. Copy it to get the rest.").arg(theme::qt(format_bytes(text.size() - limit)));
    setPlainText(shown);
}

void TextView::changeEvent(QEvent* event) {
    if (auto* highlighter = findChild<QSyntaxHighlighter*>();
        highlighter && event->type() == QEvent::PaletteChange)
        highlighter->rehighlight();
    QPlainTextEdit::changeEvent(event);
}

void show_value(QWidget* parent, const QString& title, std::string_view text) {
    auto* dialog = new QDialog(parent);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(title);
    auto* view = new TextView(TextView::Syntax::Plain);
    view->show_text(text);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    QObject::connect(buttons->addButton(TextView::tr("Copy"), QDialogButtonBox::ActionRole),
                     &QPushButton::clicked,
                     [whole = theme::qt(text)] { QGuiApplication::clipboard()->setText(whole); });
    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    auto* layout = new QVBoxLayout(dialog);
    layout->addWidget(view);
    layout->addWidget(buttons);
    dialog->resize(parent->window()->size() / 2);
    dialog->show();
}

} // namespace relaylens::events
