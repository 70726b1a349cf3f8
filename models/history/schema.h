#pragma once

#include <array>

namespace relaylens::history {

/// "RlyL", in the file's header. It tells a history from any other SQLite file.
constexpr int application_id = 0x526c794c;

/// Step N takes a file from `user_version` N to N + 1. Users' files hold what the steps made, so a step is
/// never edited: a change is a new step. docs/history.md explains the columns.
///
/// Time leads every key that is written each poll, so that a commit touches only the last pages.
constexpr std::array migrations{R"(
CREATE TABLE servers (
    id       INTEGER PRIMARY KEY,
    identity TEXT NOT NULL UNIQUE,
    name     TEXT NOT NULL,
    address  TEXT NOT NULL,
    found_ms INTEGER NOT NULL
);
CREATE TABLE series (
    id        INTEGER PRIMARY KEY,
    server_id INTEGER NOT NULL REFERENCES servers,
    channel   TEXT,
    active    INTEGER NOT NULL,
    UNIQUE (server_id, channel)
);
CREATE TABLE states (
    series_id        INTEGER NOT NULL REFERENCES series,
    time_ms          INTEGER NOT NULL,
    address          TEXT NOT NULL,
    contact          TEXT NOT NULL,
    health           TEXT,
    receiver         TEXT,
    applier          TEXT,
    receiver_errno   INTEGER,
    applier_errno    INTEGER,
    source_address   TEXT,
    source_identity  TEXT,
    delay_ms         INTEGER,
    PRIMARY KEY (series_id, time_ms)
) WITHOUT ROWID;
CREATE TABLE polls (
    time_ms     INTEGER PRIMARY KEY,
    duration_ms INTEGER NOT NULL,
    after_gap   INTEGER NOT NULL,
    rolled_up   INTEGER NOT NULL
);
CREATE INDEX polls_to_roll_up ON polls (time_ms) WHERE rolled_up = 0;
CREATE TABLE samples (
    time_ms               INTEGER NOT NULL,
    series_id             INTEGER NOT NULL REFERENCES series,
    lag_ms                INTEGER,
    lag_min_ms            INTEGER,
    lag_max_ms            INTEGER,
    writes_per_minute     INTEGER,
    hop_lag_ms            INTEGER,
    receive_lag_ms        INTEGER,
    seconds_behind_source INTEGER,
    transactions_behind   INTEGER,
    not_received          INTEGER,
    not_applied           INTEGER,
    bytes_behind          INTEGER,
    PRIMARY KEY (time_ms, series_id)
) WITHOUT ROWID;
CREATE TABLE minutes (
    time_ms                   INTEGER NOT NULL,
    series_id                 INTEGER NOT NULL REFERENCES series,
    recorded_ms               INTEGER NOT NULL,
    unknown_ms                INTEGER NOT NULL,
    bounded_ms                INTEGER NOT NULL,
    writes_unknown_ms         INTEGER NOT NULL,
    min_lag_ms                INTEGER,
    max_lag_ms                INTEGER,
    min_bound_ms              INTEGER,
    max_bound_ms              INTEGER,
    max_writes_per_minute     INTEGER,
    max_hop_lag_ms            INTEGER,
    max_receive_lag_ms        INTEGER,
    max_seconds_behind_source INTEGER,
    max_transactions_behind   INTEGER,
    max_bytes_behind          INTEGER,
    mean_writes_per_minute    REAL,
    mean_lag_ms               REAL,
    histogram                 TEXT,
    PRIMARY KEY (time_ms, series_id)
) WITHOUT ROWID;
CREATE TABLE hours (
    time_ms                   INTEGER NOT NULL,
    series_id                 INTEGER NOT NULL REFERENCES series,
    recorded_ms               INTEGER NOT NULL,
    unknown_ms                INTEGER NOT NULL,
    bounded_ms                INTEGER NOT NULL,
    writes_unknown_ms         INTEGER NOT NULL,
    min_lag_ms                INTEGER,
    max_lag_ms                INTEGER,
    min_bound_ms              INTEGER,
    max_bound_ms              INTEGER,
    max_writes_per_minute     INTEGER,
    max_hop_lag_ms            INTEGER,
    max_receive_lag_ms        INTEGER,
    max_seconds_behind_source INTEGER,
    max_transactions_behind   INTEGER,
    max_bytes_behind          INTEGER,
    mean_writes_per_minute    REAL,
    mean_lag_ms               REAL,
    histogram                 TEXT,
    PRIMARY KEY (time_ms, series_id)
) WITHOUT ROWID;
CREATE TABLE retention (
    tier    TEXT PRIMARY KEY,
    keep_ms INTEGER NOT NULL
) WITHOUT ROWID;
INSERT INTO retention VALUES ('samples', 48 * 3600000), ('minutes', 35 * 86400000), ('hours', 400 * 86400000);
)"};

constexpr int schema_version = migrations.size();

} // namespace relaylens::history
