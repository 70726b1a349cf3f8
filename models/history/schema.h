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
    address          TEXT,
    contact          TEXT NOT NULL,
    health           TEXT,
    receiver         TEXT,
    applier          TEXT,
    receiver_errno   INTEGER,
    applier_errno    INTEGER,
    source_address   TEXT,
    source_identity  TEXT,
    delay_ms         INTEGER,
    takes_writes     INTEGER NOT NULL,
    problem          TEXT,
    why_unknown      TEXT,
    receiver_error   TEXT,
    applier_error    TEXT,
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
CREATE TABLE days (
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
CREATE TABLE settings (
    server_id INTEGER REFERENCES servers,
    channel   TEXT,
    name      TEXT NOT NULL,
    time_ms   INTEGER NOT NULL,
    value     TEXT
);
CREATE INDEX settings_by_name ON settings (server_id, channel, name, time_ms);
CREATE TABLE starts (
    server_id  INTEGER NOT NULL REFERENCES servers,
    started_ms INTEGER NOT NULL,
    time_ms    INTEGER NOT NULL,
    PRIMARY KEY (server_id, started_ms)
) WITHOUT ROWID;
CREATE TABLE sightings (
    id              INTEGER PRIMARY KEY,
    first_ms        INTEGER NOT NULL,
    last_ms         INTEGER,
    name            TEXT NOT NULL,
    address         TEXT NOT NULL,
    contact         TEXT NOT NULL,
    source_identity TEXT
);
CREATE INDEX sightings_by_time ON sightings (last_ms, first_ms);
CREATE TABLE findings (
    id        INTEGER PRIMARY KEY,
    first_ms  INTEGER NOT NULL,
    last_ms   INTEGER,
    since_ms  INTEGER NOT NULL,
    server_id INTEGER REFERENCES servers,
    server    TEXT NOT NULL,
    channel   TEXT NOT NULL,
    code      TEXT NOT NULL
);
CREATE INDEX findings_by_time ON findings (last_ms, first_ms);
CREATE TABLE finding_details (
    finding_id INTEGER NOT NULL REFERENCES findings,
    time_ms    INTEGER NOT NULL,
    severity   TEXT NOT NULL,
    cause      TEXT,
    muted      INTEGER NOT NULL,
    summary    TEXT,
    evidence   TEXT,
    gtids      TEXT,
    tables     TEXT,
    repair_sql TEXT,
    PRIMARY KEY (finding_id, time_ms)
);
CREATE TABLE positions (
    time_ms         INTEGER NOT NULL,
    server_id       INTEGER NOT NULL REFERENCES servers,
    read_ms         INTEGER NOT NULL,
    gtid_executed   TEXT,
    gtid_purged     TEXT,
    errant          TEXT,
    binlog_file     TEXT,
    binlog_position INTEGER,
    PRIMARY KEY (time_ms, server_id)
);
CREATE TABLE table_writes (
    time_ms      INTEGER NOT NULL,
    server_id    INTEGER NOT NULL REFERENCES servers,
    schema_name  TEXT NOT NULL,
    table_name   TEXT NOT NULL,
    transactions INTEGER NOT NULL,
    inserted     INTEGER NOT NULL,
    updated      INTEGER NOT NULL,
    deleted      INTEGER NOT NULL,
    bytes        INTEGER NOT NULL,
    PRIMARY KEY (time_ms, server_id, schema_name, table_name)
) WITHOUT ROWID;
CREATE TABLE transactions (
    time_ms         INTEGER NOT NULL,
    server_id       INTEGER NOT NULL REFERENCES servers,
    binlog_file     TEXT NOT NULL,
    binlog_position INTEGER NOT NULL,
    gtid            TEXT,
    kind            TEXT NOT NULL,
    tables          TEXT,
    row_count       INTEGER,
    bytes           INTEGER NOT NULL,
    duration_ms     INTEGER,
    statement       TEXT,
    PRIMARY KEY (time_ms, server_id, binlog_file, binlog_position)
);
CREATE TABLE retention (
    tier    TEXT PRIMARY KEY,
    keep_ms INTEGER NOT NULL
) WITHOUT ROWID;
INSERT INTO retention VALUES ('samples', 48 * 3600000), ('minutes', 35 * 86400000), ('hours', 400 * 86400000);
)"};

constexpr int schema_version = migrations.size();

} // namespace relaylens::history
