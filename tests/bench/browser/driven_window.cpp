#include "tests/bench/browser/driven_window.h"

#include "models/base/text.h"
#include "ui/theme/text.h"

#include <QAbstractButton>
#include <QLabel>

namespace relaylens::bench {
namespace {

window::Startup startup_in(const QTemporaryDir& home) {
    for (const char* name : {"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"})
        qputenv(name, home.filePath(QString::fromLatin1(name)).toLocal8Bit());
    return {};
}

} // namespace

DrivenWindow::DrivenWindow() : window_(startup_in(home_)) {
    window_.resize(1440, 900);
    window_.show();
}

bool DrivenWindow::searched_all() const {
    const items::TransactionListModel& model = list_.transactions();
    return model.progress().searched_to == model.listing()->index()->bounds().end;
}

bool DrivenWindow::activity_counts(std::uint64_t transactions) const {
    return window_.findChild<QLabel*>("activityTotals")
        ->text()
        .startsWith(theme::qt(format_count(transactions, "transaction")));
}

void DrivenWindow::click_tab(const QString& name) const {
    for (QAbstractButton* button : window_.findChildren<QAbstractButton*>()) {
        if (button->text() == name)
            button->click();
    }
}

} // namespace relaylens::bench
