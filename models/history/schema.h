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
)",
                                // No row is rewritten, so this takes a moment whatever the size. The pragma
                                // leaves a user's own views on `samples`.
                                R"(
PRAGMA legacy_alter_table = ON;
ALTER TABLE samples RENAME TO plain_samples;
PRAGMA legacy_alter_table = OFF;
CREATE TABLE packed_samples (
    time_ms         INTEGER NOT NULL,
    first_series_id INTEGER NOT NULL,
    lags0 INTEGER, backlog0 INTEGER,
    lags1 INTEGER, backlog1 INTEGER,
    lags2 INTEGER, backlog2 INTEGER,
    lags3 INTEGER, backlog3 INTEGER,
    lags4 INTEGER, backlog4 INTEGER,
    lags5 INTEGER, backlog5 INTEGER,
    lags6 INTEGER, backlog6 INTEGER,
    lags7 INTEGER, backlog7 INTEGER,
    PRIMARY KEY (time_ms, first_series_id)
) WITHOUT ROWID;
CREATE VIEW samples AS
SELECT * FROM plain_samples
UNION ALL
SELECT time_ms, series_id,
       CAST(nullif(lags >> 32 & 1023, 1023) AS INTEGER),
       CAST(nullif(lags >> 42 & 1023, 1023) AS INTEGER),
       CAST(nullif(lags >> 0 & 1023, 1023) AS INTEGER),
       CAST(nullif(lags >> 10 & 4194303, 4194303) AS INTEGER),
       CAST(nullif(lags >> 52 & 1023, 1023) AS INTEGER),
       CAST(nullif(backlog >> 41 & 1023, 1023) AS INTEGER),
       CAST(nullif(backlog >> 61 & 3, 3) AS INTEGER),
       CAST(nullif(backlog >> 0 & 1023, 1023) AS INTEGER),
       CAST(nullif(backlog >> 51 & 1023, 1023) AS INTEGER),
       CAST(nullif(backlog >> 10 & 1023, 1023) AS INTEGER),
       CAST(nullif(backlog >> 20 & 2097151, 2097151) AS INTEGER)
FROM (SELECT time_ms, series.id AS series_id,
             CASE series.id & 7 WHEN 0 THEN lags0 WHEN 1 THEN lags1 WHEN 2 THEN lags2 WHEN 3 THEN lags3
               WHEN 4 THEN lags4 WHEN 5 THEN lags5 WHEN 6 THEN lags6 ELSE lags7 END AS lags,
             CASE series.id & 7 WHEN 0 THEN backlog0 WHEN 1 THEN backlog1 WHEN 2 THEN backlog2 WHEN 3 THEN backlog3
               WHEN 4 THEN backlog4 WHEN 5 THEN backlog5 WHEN 6 THEN backlog6 ELSE backlog7 END AS backlog
      FROM packed_samples CROSS JOIN series ON series.id BETWEEN first_series_id AND first_series_id + 7)
WHERE lags IS NOT NULL;
CREATE TABLE diagnoses (
    series_id  INTEGER NOT NULL REFERENCES series,
    time_ms    INTEGER NOT NULL,
    reworded   INTEGER NOT NULL,
    cause      TEXT,
    summary    TEXT,
    evidence   TEXT,
    culprit    TEXT,
    tables     TEXT,
    repair_sql TEXT,
    PRIMARY KEY (series_id, time_ms)
);
CREATE INDEX diagnoses_reworded ON diagnoses (time_ms) WHERE reworded;
ALTER TABLE states ADD COLUMN group_members TEXT;
ALTER TABLE positions ADD COLUMN workers TEXT;
)",
                                R"(
ALTER TABLE finding_details ADD COLUMN facts TEXT;
ALTER TABLE diagnoses ADD COLUMN facts TEXT;
ALTER TABLE states ADD COLUMN link_kind TEXT;
)"};

/// These let a connection read a file of format 1 or 2 as if it had been migrated, without changing it.
constexpr std::array stand_ins{R"(
CREATE TEMP VIEW plain_samples AS SELECT * FROM main.samples;
CREATE TEMP TABLE packed_samples (time_ms, first_series_id, lags0, backlog0, lags1, backlog1, lags2, backlog2,
    lags3, backlog3, lags4, backlog4, lags5, backlog5, lags6, backlog6, lags7, backlog7);
CREATE TEMP TABLE diagnoses (series_id, time_ms, reworded, cause, summary, evidence, culprit, tables, repair_sql,
    facts);
CREATE TEMP VIEW states AS SELECT *, NULL AS group_members, NULL AS link_kind FROM main.states;
CREATE TEMP VIEW positions AS SELECT *, NULL AS workers FROM main.positions;
CREATE TEMP VIEW finding_details AS SELECT rowid, *, NULL AS facts FROM main.finding_details;
)",
                               R"(
CREATE TEMP VIEW finding_details AS SELECT rowid, *, NULL AS facts FROM main.finding_details;
CREATE TEMP VIEW diagnoses AS SELECT *, NULL AS facts FROM main.diagnoses;
CREATE TEMP VIEW states AS SELECT *, NULL AS link_kind FROM main.states;
)"};

constexpr int schema_version = migrations.size();
static_assert(stand_ins.size() == schema_version - 1);

} // namespace relaylens::history
