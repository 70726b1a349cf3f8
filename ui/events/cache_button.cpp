#include "ui/events/cache_button.h"

#include "models/base/text.h"
#include "ui/theme/form_dialog.h"
#include "ui/theme/text.h"

#include <QActionGroup>
#include <QLineEdit>
#include <QMenu>

namespace relaylens::events {

CacheButton::CacheButton(log::CaptureCache cache, Caption caption, QWidget* parent)
    : QPushButton(tr("Cache"), parent), cache_(std::move(cache)), caption_(caption) {
    setObjectName(caption == Caption::Short ? "cacheButton" : "cacheUsageButton");
    setToolTip(tr("What is kept on this disk, of all servers together"));
    setMenu(new QMenu(this));
    connect(menu(), &QMenu::aboutToShow, this, &CacheButton::fill_menu);
    timer_.setInterval(std::chrono::seconds(2));
    connect(&timer_, &QTimer::timeout, this, &CacheButton::measure);
}

void CacheButton::showEvent(QShowEvent*) {
    timer_.start();
    measure();
}

void CacheButton::hideEvent(QHideEvent*) {
    timer_.stop();
}

QString CacheButton::usage_text() const {
    return tr("Cache: %1 of %2")
        .arg(theme::qt(format_bytes(usage_.bytes)), theme::qt(format_bytes(usage_.quota)));
}

void CacheButton::measure() {
    measuring_.restart([cache = cache_](const std::stop_token&) { return cache.usage(); },
                       [this](const items::Result<log::CaptureCache::Usage>& usage) {
                           usage_ = usage.value_or(usage_);
                           if (caption_ == Caption::WithUsage)
                               setText(usage_text() + (usage_.keeps_new
                                                           ? tr(" · new captures are kept")
                                                           : tr(" · new captures are erased on quitting")));
                       });
}

void CacheButton::fill_menu() {
    menu()->clear();
    menu()->addAction(usage_text())->setEnabled(false);
    if (usage_.kept_bytes > 0)
        menu()
            ->addAction(
                tr("%1 of it is kept from earlier runs").arg(theme::qt(format_bytes(usage_.kept_bytes))))
            ->setEnabled(false);
    menu()->addAction(tr("Set quota…"), this, &CacheButton::ask_for_quota);
    Q_EMIT menu_wanted(menu());
    menu()->addSeparator();
    add_keep_choice();
    menu()->addSeparator();
    menu()->addAction(tr("Erase the captures of all servers"), this,
                      [this] { change(&log::CaptureCache::erase_all, [this] { Q_EMIT erased(); }); });
}

void CacheButton::add_keep_choice() {
    auto* choices = menu()->findChild<QActionGroup*>();
    if (!choices)
        choices = new QActionGroup(menu());
    for (const bool keep : {false, true}) {
        QAction* choice = menu()->addAction(
            keep ? tr("Keep new captures on this disk, unencrypted") : tr("Erase new captures on quitting"),
            this,
            [this, keep] { change([keep](const log::CaptureCache& cache) { cache.set_keeps_new(keep); }); });
        choice->setCheckable(true);
        choice->setActionGroup(choices);
        choice->setChecked(keep == usage_.keeps_new);
    }
}

void CacheButton::clear_up_after_crash() {
    change(&log::CaptureCache::settle);
}

void CacheButton::change(std::function<void(const log::CaptureCache&)> work, std::function<void()> then) {
    changing_.start([cache = cache_, work = std::move(work)](const std::stop_token&) { work(cache); },
                    [this, then = std::move(then)](const items::Result<void>& done) {
                        measure();
                        if (!done)
                            Q_EMIT failed(done.error());
                        else if (then)
                            then();
                    });
}

void CacheButton::ask_for_quota() {
    auto* dialog = new theme::FormDialog(
        tr("Cache quota"),
        tr("The most that the captures of all servers may take together, in %1. The oldest transactions are "
           "dropped first, at once if they no longer fit.")
            .arg(theme::qt(cache_.folder().native())),
        tr("Set quota"), window());
    QLineEdit* field = dialog->add_field(tr("Quota"), theme::qt(format_bytes(usage_.quota)).remove(u','));
    field->setObjectName("quotaEdit");
    dialog->ask([this, field] {
        change([quota = log::parse_quota(field->text().toStdString())](const log::CaptureCache& cache) {
            cache.set_quota(quota);
        });
    });
}

} // namespace relaylens::events
