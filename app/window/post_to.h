#pragma once

#include <QObject>

#include <mutex>

namespace relaylens::window {

/// Has the thread of `receiver` run `call`, unless `receiver` is gone by then.
template <typename Call>
void post_to(QObject* receiver, Call call) {
    // Qt's own lock already orders the hand-over, but TSan cannot see into Qt.
    static std::mutex hand_over;
    const std::scoped_lock posting(hand_over);
    QMetaObject::invokeMethod(
        receiver,
        [posted = std::move(call)] {
            {
                const std::scoped_lock taking(hand_over);
            }
            posted();
        },
        Qt::QueuedConnection);
}

} // namespace relaylens::window
