#include "ui/theme/latest_job.h"

#include "ui/theme/text.h"

namespace relaylens::theme {

LatestJob::LatestJob() {
    pool_.setMaxThreadCount(1);
}

LatestJob::~LatestJob() {
    cancel();
}

void LatestJob::start(Work work) {
    cancel();
    busy_ = true;
    pool_.start([this, work = std::move(work), stop = stop_.get_token()] {
        Delivery delivery;
        try {
            delivery = work(stop);
        } catch (const std::exception& failure) {
            delivery = [this, message = qt(failure.what())] { Q_EMIT failed(message); };
        }
        QMetaObject::invokeMethod(this, [this, stop, delivery = std::move(delivery)] {
            if (stop.stop_requested())
                return;
            busy_ = false;
            delivery();
        });
    });
}

void LatestJob::cancel() {
    std::exchange(stop_, {}).request_stop();
    pool_.clear();
    busy_ = false;
}

} // namespace relaylens::theme
