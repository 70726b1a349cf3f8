#include "ui/findings/notifier.h"

#include "models/report/words/words.h"
#include "ui/theme/text.h"

#include <QDBusConnection>
#include <QDBusMessage>

namespace relaylens::findings {
namespace {

using namespace Qt::StringLiterals;

constexpr qsizetype max_lines = 4;

/// As the freedesktop.org Desktop Notifications Specification has it. The body is markup.
void notify_desktop(const QString& title, const QString& body) {
    const auto service = u"org.freedesktop.Notifications"_s;
    constexpr uchar critical_urgency = 2;
    constexpr uint replaces_none = 0;
    constexpr int default_timeout = -1;
    auto call =
        QDBusMessage::createMethodCall(service, u"/org/freedesktop/Notifications"_s, service, u"Notify"_s);
    call.setArguments({u"Relaylens"_s, replaces_none, u"dialog-error"_s, title, body.toHtmlEscaped(),
                       QStringList(), QVariantMap{{u"urgency"_s, QVariant::fromValue(critical_urgency)}},
                       default_timeout});
    QDBusConnection::sessionBus().send(call);
}

} // namespace

Notifier::Notifier(const state::ViewState& view_state) : view_state_(view_state) {
    connect(&view_state, &state::ViewState::polled, this, &Notifier::look_for_news);
}

void Notifier::look_for_news() {
    const auto known = std::exchange(critical_, {});
    QStringList news;
    for (const auto& finding : view_state_.live().findings) {
        if (finding.severity != replication::Severity::Critical)
            continue;
        critical_.insert(id_of(finding));
        if (!finding.muted && !known.contains(id_of(finding)))
            news.append(theme::qt(report::words_of(finding).summary));
    }
    if (news.isEmpty() || !enabled_)
        return;
    const QString title = news.size() == 1 ? tr("Critical replication finding")
                                           : tr("%1 critical replication findings").arg(news.size());
    sender_.start([title, body = news.mid(0, max_lines).join(u'\n')](
                      const std::stop_token&) { notify_desktop(title, body); },
                  [](const items::Result<void>&) {});
    Q_EMIT raised();
}

} // namespace relaylens::findings
