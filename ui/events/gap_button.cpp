#include "ui/events/gap_button.h"

#include "models/base/text.h"
#include "models/items/cell.h"
#include "ui/theme/messages.h"
#include "ui/theme/text.h"

#include <QMenu>

namespace relaylens::events {

GapButton::GapButton(QWidget* parent) : QPushButton(parent) {
    setObjectName("gapButton");
    setToolTip(tr("Transactions of the server that are missing from this list"));
    setMenu(new QMenu(this));
    connect(menu(), &QMenu::aboutToShow, this, &GapButton::fill_menu);
    hide();
}

void GapButton::set_gaps(std::vector<log::Gap> gaps) {
    gaps_ = std::move(gaps);
    setText(theme::sign(theme::Tone::Warning) + u' ' + theme::qt(format_count(gaps_.size(), "gap")));
    setVisible(!gaps_.empty());
}

void GapButton::fill_menu() {
    qDeleteAll(menu()->findChildren<QMenu*>(Qt::FindDirectChildrenOnly));
    for (const log::Gap& gap : gaps_) {
        QMenu* entry = menu()->addMenu(theme::plain_caption(items::line_text(log::gap_text(gap))));
        entry->addAction(tr("Show"), this, [this, gap] { Q_EMIT show_wanted(gap); });
        entry->addAction(tr("Fetch"), this, [this, gap] { Q_EMIT fetch_wanted(gap); })
            ->setEnabled(gap.reason == log::Gap::Reason::NotFetched ||
                         gap.reason == log::Gap::Reason::Dropped);
    }
}

} // namespace relaylens::events
