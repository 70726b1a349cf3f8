#include "ui/events/text_view.h"

#include "models/base/text.h"
#include "models/base/utf8.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

#include <QBoxLayout>
#include <QClipboard>
#include <QDialog>
#include <QDialogButtonBox>
#include <QGuiApplication>
#include <QPushButton>
#include <QRegularExpression>
#include <QSpinBox>
#include <QSyntaxHighlighter>

namespace relaylens::events {
namespace {

using namespace Qt::StringLiterals;

/// Laying out more at once would hold up the window.
constexpr std::size_t page_bytes = 16 << 10;

/// The bytes from `number` pages on. No character is cut in two.
std::string_view from_page(std::string_view text, std::size_t number) {
    std::size_t start = std::min(number * page_bytes, text.size());
    for (int i = 0; i < 3 && start < text.size() && continues_character(text[start]); ++i)
        ++start;
    return text.substr(start);
}

QString page_of(std::string_view text, std::size_t number) {
    return theme::qt({from_page(text, number).begin(), from_page(text, number + 1).begin()});
}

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
    QString shown = page_of(text, 0);
    if (const std::size_t rest = from_page(text, 1).size(); rest > 0)
        shown += tr("\n… and %1 more. Copy it to get the rest.").arg(theme::qt(format_bytes(rest)));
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
    view->setObjectName("valueText");
    view->setPlainText(page_of(text, 0));
    auto* page = new QSpinBox;
    page->setObjectName("valuePage");
    page->setRange(1, static_cast<int>((std::max(text.size(), 1UZ) - 1) / page_bytes) + 1);
    page->setPrefix(TextView::tr("Page "));
    page->setSuffix(TextView::tr(" of %1").arg(page->maximum()));
    QObject::connect(page, &QSpinBox::valueChanged, view, [view, whole = std::string(text)](int number) {
        view->setPlainText(page_of(whole, number - 1));
    });
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    QObject::connect(buttons->addButton(TextView::tr("Copy"), QDialogButtonBox::ActionRole),
                     &QPushButton::clicked,
                     [whole = theme::qt(text)] { QGuiApplication::clipboard()->setText(whole); });
    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    auto* layout = new QVBoxLayout(dialog);
    layout->addWidget(view);
    auto* footer = new QHBoxLayout;
    layout->addLayout(footer);
    footer->addWidget(page);
    footer->addWidget(buttons, 1);
    page->setVisible(page->maximum() > 1);
    dialog->resize(parent->window()->size() / 2);
    dialog->show();
}

} // namespace relaylens::events
