#include "ui/events/filter_edit.h"

#include "models/base/text.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

#include <QAbstractItemView>
#include <QCompleter>
#include <QKeyEvent>
#include <QPainter>
#include <QStringListModel>
#include <QTextCharFormat>

namespace relaylens::events {

using namespace Qt::StringLiterals;

FilterEdit::FilterEdit(QWidget* parent)
    : QLineEdit(parent), choices_(new QStringListModel(this)), completer_(new QCompleter(choices_, this)) {
    setObjectName("filterEdit");
    setAccessibleName(tr("Filter"));
    setFont(theme::monospace_font());
    setPlaceholderText(tr("Filter, such as table:orders type:delete rows > 1000"));
    setClearButtonEnabled(true);
    completer_->setWidget(this);
    completer_->setCompletionMode(QCompleter::UnfilteredPopupCompletion);

    connect(completer_, qOverload<const QString&>(&QCompleter::activated), this,
            [this](const QString& choice) {
                setSelection(completed_from_, cursorPosition() - completed_from_);
                insert(choice);
                completer_->popup()->hide();
            });
    connect(this, &QLineEdit::textChanged, this, &FilterEdit::check);
    connect(this, &QLineEdit::textChanged, this, &FilterEdit::color_keywords, Qt::QueuedConnection);
    connect(this, &QLineEdit::textEdited, this, [this](const QString& text) {
        if (text.isEmpty())
            apply({});
        complete_word();
    });
}

void FilterEdit::apply(const QString& text) {
    if (text != this->text())
        setText(text);
    try {
        filter_ = log::Filter::parse(text.toStdString(), wall_now(), zone_);
    } catch (const log::FilterError& error) {
        Q_EMIT mistake_found(theme::qt(error.what()));
        return;
    }
    applied_text_ = text.trimmed();
    if (!filter_.empty()) {
        recent_.removeAll(applied_text_);
        recent_ = QStringList(applied_text_) + recent_.mid(0, max_recent - 1);
    }
    Q_EMIT applied();
}

void FilterEdit::set_zone(Zone zone) {
    if (std::exchange(zone_, zone) != zone && !filter_.empty())
        apply(applied_text_);
}

void FilterEdit::narrow(const QString& terms) {
    const std::string text = applied_text_.toStdString();
    const bool has_choice = std::ranges::any_of(log::filter_keyword_spans(text), [&](const auto& span) {
        const std::string keyword = lowercase(text.substr(span.start, span.end - span.start));
        return keyword == "or" || keyword == "||";
    });
    apply(((has_choice ? u"(%1)"_s.arg(applied_text_) : applied_text_) + u' ' + terms).trimmed());
}

QStringList FilterEdit::filters_to_save() const {
    QStringList harmless = recent_;
    harmless.removeIf([](const QString& text) {
        try {
            return log::Filter::parse(text.toStdString()).quotes_data();
        } catch (const log::FilterError&) {
            return true;
        }
    });
    return harmless;
}

/// A line edit takes formats from an input method only.
void FilterEdit::color_keywords() {
    if (composing_)
        return;
    QTextCharFormat format;
    format.setForeground(theme::colors().accent);
    const std::string bytes = text().toStdString();
    const auto units = [&](std::size_t end) {
        return static_cast<int>(theme::qt(bytes.substr(0, end)).size());
    };
    QList<QInputMethodEvent::Attribute> formats;
    for (const auto [start, end] : log::filter_keyword_spans(bytes))
        formats.emplace_back(QInputMethodEvent::TextFormat, units(start) - cursorPosition(),
                             units(end) - units(start), format);
    QInputMethodEvent event({}, formats);
    QLineEdit::inputMethodEvent(&event);
}

void FilterEdit::inputMethodEvent(QInputMethodEvent* event) {
    composing_ = !event->preeditString().isEmpty();
    QLineEdit::inputMethodEvent(event);
    color_keywords();
}

void FilterEdit::changeEvent(QEvent* event) {
    QLineEdit::changeEvent(event);
    if (event->type() == QEvent::PaletteChange)
        color_keywords();
}

void FilterEdit::check() {
    mistake_.reset();
    Q_EMIT mistake_found({});
    try {
        log::Filter::parse(text().toStdString());
    } catch (const log::FilterError& error) {
        const std::u32string characters = text().toStdU32String();
        const auto units = [&](std::size_t count) {
            return QString::fromStdU32String(characters.substr(0, count)).size();
        };
        mistake_.emplace(units(error.column() - 1), units(error.column() - 1 + error.length()));
    }
}

void FilterEdit::complete_word() {
    const QString typed = text().left(cursorPosition());
    const auto start = static_cast<int>(std::max(typed.lastIndexOf(u' '), typed.lastIndexOf(u'(')) + 1);
    const QString word = typed.mid(start);
    QStringList words = vocabulary_ && !word.isEmpty() ? vocabulary_() : QStringList();
    for (const std::string_view keyword : log::filter_keywords())
        words << theme::qt(keyword);
    words.removeIf([&](const QString& each) {
        return word.isEmpty() || each.size() == word.size() || !each.startsWith(word, Qt::CaseInsensitive);
    });
    words.sort();
    words.removeDuplicates();
    // The popup measures each of them.
    constexpr qsizetype max_offered = 50;
    offer(words.mid(0, max_offered), start);
}

void FilterEdit::offer(const QStringList& choices, int from) {
    completed_from_ = from;
    choices_->setStringList(choices);
    if (choices.isEmpty())
        return completer_->popup()->hide();
    completer_->complete();
    // Enter takes a choice only once the user has moved to one.
    completer_->popup()->setCurrentIndex({});
}

/// Tab takes a choice while there are some.
bool FilterEdit::focusNextPrevChild(bool next) {
    const QAbstractItemView& popup = *completer_->popup();
    if (!popup.isVisible())
        return QLineEdit::focusNextPrevChild(next);
    Q_EMIT completer_->activated(choices_->stringList().at(std::max(popup.currentIndex().row(), 0)));
    return true;
}

void FilterEdit::keyPressEvent(QKeyEvent* event) {
    const QAbstractItemView& popup = *completer_->popup();
    const bool enter = event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter;
    if (popup.isVisible() && ((enter && popup.currentIndex().isValid()) || event->key() == Qt::Key_Escape)) {
        event->ignore();
    } else if (enter) {
        completer_->popup()->hide();
        apply(text());
    } else if (event->key() == Qt::Key_Down) {
        end(false);
        offer(recent_, 0);
    } else {
        QLineEdit::keyPressEvent(event);
    }
}

void FilterEdit::paintEvent(QPaintEvent* event) {
    QLineEdit::paintEvent(event);
    if (!mistake_)
        return;
    const auto width_of = [&](qsizetype length) {
        return fontMetrics().horizontalAdvance(text().left(length));
    };
    const int origin = cursorRect().center().x() + 1 - width_of(cursorPosition());
    const int from = width_of(mistake_->first);
    QPainter(this).fillRect(origin + from, cursorRect().bottom() - 1,
                            std::max(width_of(mistake_->second) - from, fontMetrics().averageCharWidth()), 2,
                            theme::colors().bad);
}

} // namespace relaylens::events
