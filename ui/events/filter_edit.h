#pragma once

#include "models/log/filter/filter.h"

#include <QLineEdit>

class QCompleter;
class QStringListModel;

namespace relaylens::events {

/// Takes a filter, and applies it on Enter. It colours keywords, completes words, underlines a mistake, and
/// offers the filters used before on Down.
class FilterEdit : public QLineEdit {
    Q_OBJECT

public:
    explicit FilterEdit(QWidget* parent = nullptr);

    /// The one last applied.
    const log::Filter& filter() const { return filter_; }
    const QString& applied_text() const { return applied_text_; }
    void apply(const QString& text);
    /// Applies the present filter and `terms` together.
    void narrow(const QString& terms);
    /// Asked for more words to complete, such as "table:orders".
    void set_vocabulary(std::function<QStringList()> words) { vocabulary_ = std::move(words); }
    /// For times that are typed without one.
    void set_zone(Zone zone);
    /// The filters used before, latest first, without those that may hold row values.
    QStringList filters_to_save() const;
    void set_saved_filters(const QStringList& filters) { recent_ = filters.mid(0, max_recent); }

Q_SIGNALS:
    void applied();
    /// Empty once the text is changed or applied.
    void mistake_found(const QString& message);

protected:
    void changeEvent(QEvent* event) override;
    void inputMethodEvent(QInputMethodEvent* event) override;
    bool focusNextPrevChild(bool next) override;
    void keyPressEvent(QKeyEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    static constexpr qsizetype max_recent = 20;

    void check();
    void color_keywords();
    void complete_word();
    void offer(const QStringList& choices, int from);

    log::Filter filter_;
    Zone zone_ = Zone::Local;
    QString applied_text_;
    QStringList recent_;
    std::function<QStringList()> vocabulary_;
    QStringListModel* choices_;
    QCompleter* completer_;
    /// A choice replaces the text from here to the cursor.
    int completed_from_ = 0;
    /// Whether an input method is putting a character together.
    bool composing_ = false;
    /// From and to, in the text.
    std::optional<std::pair<qsizetype, qsizetype>> mistake_;
};

} // namespace relaylens::events
