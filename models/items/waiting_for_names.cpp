#include "models/items/waiting_for_names.h"

namespace relaylens::items {
namespace {

class NoNamesYet : public binlog::DefinitionSource {
public:
    Answer find(const binlog::Table&, const binlog::Transaction&) override {
        return {.problem = "the server is still being asked"};
    }
};

class NamesInTurn : public binlog::DefinitionSource {
public:
    NamesInTurn(std::shared_ptr<DefinitionSource> source, std::shared_ptr<std::timed_mutex> turn,
                std::stop_token stop)
        : source_(std::move(source)), turn_(std::move(turn)), stop_(std::move(stop)) {}

    Answer find(const binlog::Table& table, const binlog::Transaction& transaction) override {
        std::unique_lock lock(*turn_, std::defer_lock);
        while (!lock.try_lock_for(std::chrono::milliseconds(20))) {
            if (stop_.stop_requested())
                throw Cancelled();
        }
        return source_->find(table, transaction);
    }

private:
    std::shared_ptr<DefinitionSource> source_;
    std::shared_ptr<std::timed_mutex> turn_;
    std::stop_token stop_;
};

} // namespace

log::TransactionSource without_waiting(log::TransactionSource source) {
    source.definitions = std::make_shared<NoNamesYet>();
    return source;
}

log::TransactionSource waiting_in_turn(log::TransactionSource source, std::shared_ptr<std::timed_mutex> turn,
                                       std::stop_token stop) {
    if (source.definitions)
        source.definitions =
            std::make_shared<NamesInTurn>(std::move(source.definitions), std::move(turn), std::move(stop));
    return source;
}

} // namespace relaylens::items
