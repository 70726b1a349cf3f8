#pragma once

#include "models/findings/causes/cause_rules.h"

namespace relaylens::replication {

inline Lag exactly(Duration lag) {
    return {lag, lag, lag};
}

inline LoggedTransaction inserting(std::uint64_t rows, std::string id = "0-1-7") {
    return {.id = std::move(id), .bytes = 200 + 40 * rows, .tables = {{"shop", "items", rows}}};
}

/// It updates `rows` of a table of `size` that has no key.
inline LoggedTransaction scanning(std::uint64_t rows, std::uint64_t size) {
    auto transaction = inserting(rows);
    transaction.tables = {{"shop", "log", rows, rows, 1 + rows / 100, KeylessTable{size, size}}};
    return transaction;
}

inline LoggedTransaction altering(Duration time = {}) {
    return {.id = "0-1-7",
            .ddl = true,
            .statement = "ALTER TABLE items",
            .statement_time = time,
            .tables = {{"shop", "items"}}};
}

inline LockWait row_lock_of(std::uint64_t holder) {
    return {.kind = "row lock", .holders = {{holder, "app@web"}}};
}

/// A replica that has stood for 20 s at a one-row transaction, for no reason that shows. Tests edit it.
struct Lagging {
    Lagging() {
        auto status = std::make_shared<ServerStatus>();
        status->settings = settings;
        status->read_only = true;
        status->channels = {channel.status};
        source.status = replica.status = status;
        set_lag(std::chrono::seconds(20));
    }
    Lagging(const Lagging&) = delete;
    Lagging& operator=(const Lagging&) = delete;

    void set_lag(Duration lag) { channel.lag = channel.hop_lag = exactly(lag); }

    std::shared_ptr<ServerSettings> settings = std::make_shared<ServerSettings>(
        ServerSettings{.dialect = dialect_for("8.4.2"), .gtid_mode = "ON", .applier_workers = 4});
    Server source{.key = ServerKey(1), .name = "db1", .contact = Contact::Connected};
    Server replica{.key = ServerKey(2), .name = "db2", .contact = Contact::Connected};
    Channel channel{.status = {.receiver = ThreadState::Running,
                               .applier = ThreadState::Running,
                               .receiver_activity = "Waiting for source to send event"},
                    .source = source.key,
                    .oldest_missing = "0-1-7",
                    .bytes_behind = 20'000'000};
    ApplierView applier{.sees_locks = true};
    Backlog backlog{{inserting(1)}};
    Evidence evidence{.replica = replica,
                      .channel = channel,
                      .source = source,
                      .standing = std::chrono::seconds(20),
                      .applier = &applier,
                      .applier_is_current = true,
                      .backlog = &backlog,
                      .backlog_is_current = true};
};

} // namespace relaylens::replication
