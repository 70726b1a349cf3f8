#include "models/log/filter/twice_read_source.h"

namespace relaylens::log {

class TwiceReadSource::Reading : public EventSource {
public:
    Reading(TwiceReadSource& owner, bool is_first) : owner_(owner), is_first_(is_first) {}

    bool read(Block& block, const std::stop_token& stop) override {
        if (!is_first_ && owner_.taken_.take_released(block))
            return true;
        if (!owner_.source_->read(block, stop))
            return false;
        if (is_first_) {
            owner_.taken_.hold(block.file, block.position, block.bytes.view());
            owner_.taken_.release();
        }
        return true;
    }

    bool may_continue() const override { return owner_.source_->may_continue(); }

private:
    TwiceReadSource& owner_;
    bool is_first_;
};

std::unique_ptr<EventSource> TwiceReadSource::first_reading() {
    return std::make_unique<Reading>(*this, true);
}

std::unique_ptr<EventSource> TwiceReadSource::second_reading() {
    return std::make_unique<Reading>(*this, false);
}

} // namespace relaylens::log
