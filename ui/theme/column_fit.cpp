#include "ui/theme/column_fit.h"

#include <QEvent>
#include <QHeaderView>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QTableView>
#include <QTimer>

#include <algorithm>
#include <ranges>

namespace relaylens::theme {
namespace {

class ColumnFitter : public QObject {
public:
    ColumnFitter(QTableView& table, ColumnRules rules)
        : QObject(&table), table_(table), header_(*table.horizontalHeader()), rules_(std::move(rules)) {
        // Only what is in sight is measured, so that the number of rows costs nothing.
        header_.setResizeContentsPrecision(0);
        header_.setStretchLastSection(false);
        table.viewport()->installEventFilter(this);
        header_.viewport()->installEventFilter(this);
        timer_.setSingleShot(true);
        connect(&timer_, &QTimer::timeout, this, &ColumnFitter::fit);

        const QAbstractItemModel* model = table.model();
        connect(model, &QAbstractItemModel::modelReset, this, [this] {
            widest_.clear();
            timer_.start(0);
        });
        connect(model, &QAbstractItemModel::rowsInserted, this, &ColumnFitter::fit_soon);
        connect(model, &QAbstractItemModel::dataChanged, this, &ColumnFitter::fit_soon);
        connect(model, &QAbstractItemModel::layoutChanged, this, &ColumnFitter::fit_soon);
        connect(model, &QAbstractItemModel::headerDataChanged, this, &ColumnFitter::fit_soon);
        connect(table.verticalScrollBar(), &QScrollBar::valueChanged, this, &ColumnFitter::fit_soon);
        connect(&header_, &QHeaderView::sectionResized, this, [this](int resized) {
            if (!pressed_ || fitting_)
                return;
            // Those to the left stay too, or the edge would move away from the pointer.
            dragged_.resize(std::max<qsizetype>(dragged_.size(), resized + 1));
            for (int column = 0; column <= resized; ++column)
                dragged_[column] = header_.sectionSize(column);
            note_drag();
        });
        connect(&header_, &QHeaderView::sectionHandleDoubleClicked, this, [this] {
            dragged_.clear();
            note_drag();
        });
    }

    void remember_in(QVariantMap& widths) {
        memory_ = &widths;
        dragged_ = widths.value(table_.accessibleName()).toList();
    }

protected:
    bool eventFilter(QObject* watched, QEvent* event) override {
        const QEvent::Type type = event->type();
        if (watched == header_.viewport()) {
            if (type == QEvent::MouseButtonPress || type == QEvent::MouseButtonRelease)
                pressed_ = type == QEvent::MouseButtonPress;
        } else if (type == QEvent::Resize || type == QEvent::Show) {
            fit();
        }
        return false;
    }

private:
    void note_drag() {
        if (memory_)
            memory_->insert(table_.accessibleName(), dragged_);
        timer_.start(0);
    }

    void fit_soon() {
        // A stream changes the rows many times a second. Wrapped rows cannot wait, as they would jump.
        constexpr int rest = 300;
        if (!timer_.isActive() && table_.isVisible())
            timer_.start(table_.wordWrap() || !has_measured_rows_ ? 0 : rest);
    }

    void fit() {
        if (!table_.isVisible())
            return;
        if (fitting_) // A scroll bar came or went.
            return fit_soon();
        const QScopedValueRollback guard(fitting_, true);
        has_measured_rows_ = table_.model()->rowCount() > 0;
        if (header_.count() > 0)
            fit_widths();
        if (table_.wordWrap())
            fit_heights();
    }

    std::vector<ColumnWish> measure() {
        widest_.resize(header_.count());
        std::vector<ColumnWish> wishes;
        for (int column = 0; int& widest : widest_) {
            const int cells = static_cast<const QAbstractItemView&>(table_).sizeHintForColumn(column);
            const int heading = header_.isHidden() ? 0 : header_.sectionSizeHint(column);
            const int weight = rules_.weights[std::min<std::size_t>(column, rules_.weights.size() - 1)];
            // Columns would move with every figure if they shrank, so only text that has gone frees its room.
            widest = weight > 0 && cells <= heading ? heading : std::max({widest, cells, heading});
            const int dragged = dragged_.value(column++).toInt();
            wishes.push_back(dragged > 0 ? ColumnWish{dragged, 0} : ColumnWish{widest, weight});
        }
        return wishes;
    }

    void hide_expendable(std::span<ColumnWish> wishes, int room, int narrowest) {
        const auto needed = wishes.first(wishes.size() - rules_.expendable);
        for (const ColumnWish& wish : needed)
            room -= wish.width;
        for (int column = static_cast<int>(needed.size()); column < header_.count(); ++column) {
            room -= wishes[column].weight == 0 ? wishes[column].width : narrowest;
            header_.setSectionHidden(column, room < 0);
            if (room >= 0)
                std::ranges::fill(needed | std::views::transform(&ColumnWish::weight), 0);
        }
    }

    void fit_widths() {
        const int room = table_.viewport()->width();
        const int narrowest = rules_.narrowest * table_.fontMetrics().horizontalAdvance(u'0');
        auto wishes = measure();
        hide_expendable(wishes, room, narrowest);
        int last_shown = 0;
        for (int column = 0; column < header_.count(); ++column) {
            if (header_.isSectionHidden(column))
                wishes[column].width = 0;
            else
                last_shown = column;
        }
        auto widths = share_width(wishes, room, narrowest);
        widths[rules_.filler < dragged_.size() ? last_shown : rules_.filler] +=
            std::max(room - std::ranges::fold_left(widths, 0, std::plus()), 0);
        for (int column = 0; const int width : widths)
            header_.resizeSection(column++, width);
    }

    void fit_heights() {
        for (int row = std::max(table_.rowAt(0), 0);
             row < table_.model()->rowCount() &&
             table_.rowViewportPosition(row) < table_.viewport()->height();
             ++row)
            table_.setRowHeight(row, static_cast<const QAbstractItemView&>(table_).sizeHintForRow(row));
    }

    QTableView& table_;
    QHeaderView& header_;
    ColumnRules rules_;
    std::vector<int> widest_;
    QVariantList dragged_; ///< The widths of the first columns; 0 for one that was hidden.
    QVariantMap* memory_ = nullptr;
    QTimer timer_;
    bool fitting_ = false, has_measured_rows_ = false, pressed_ = false;
};

} // namespace

void fit_columns(QTableView& table, ColumnRules rules) {
    new ColumnFitter(table, std::move(rules));
}

void remember_columns(const QWidget& root, QVariantMap& widths) {
    for (QObject* child : root.findChildren<QObject*>()) {
        if (auto* fitter = dynamic_cast<ColumnFitter*>(child))
            fitter->remember_in(widths);
    }
}

std::vector<int> share_width(std::span<const ColumnWish> wishes, int room, int narrowest) {
    const auto widths_at = [&](int per_weight) {
        return wishes | std::views::transform([=](const ColumnWish& wish) {
                   return wish.weight == 0
                              ? wish.width
                              : std::min(wish.width, std::max(wish.weight * per_weight, narrowest));
               });
    };
    const auto levels = std::views::iota(1, std::max(room, 0) + 1);
    const auto too_wide = std::ranges::partition_point(
        levels, [&](int level) { return std::ranges::fold_left(widths_at(level), 0, std::plus()) <= room; });
    return std::ranges::to<std::vector>(widths_at(static_cast<int>(too_wide - levels.begin())));
}

} // namespace relaylens::theme
