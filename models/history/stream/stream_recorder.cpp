#include "models/history/stream/stream_recorder.h"

#include "models/history/stream/digest.h"

namespace relaylens::history {

StreamRecorder::StreamRecorder(Recorder& recorder, std::shared_ptr<const log::TransactionIndex> index,
                               std::string identity)
    : index_(index.get()), thread_([&recorder, index = std::move(index),
                                    identity = std::move(identity)](const std::stop_token& stop) {
          Digest digest(index);
          while (sleep_for(std::chrono::seconds(2), stop)) {
              try {
                  StreamActivity activity = digest.read_on(stop);
                  activity.identity = identity;
                  if (!activity.tables.empty() || !activity.transactions.empty())
                      recorder.record(std::move(activity));
              } catch (const Cancelled&) {
                  return;
              } catch (const std::exception& failure) {
                  recorder.record_omission(failure.what());
              }
          }
      }) {}

} // namespace relaylens::history
