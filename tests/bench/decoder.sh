#!/usr/bin/env bash
# Times `relaylens events` and `summary` beside mysqlbinlog, and measures their memory. See docs/performance.md.
# shellcheck source=tests/bench/common.sh
source tests/bench/common.sh

for name in oltp bulk json compressed single huge; do need_log $name; done

# The scripts need column names, which a server with default settings does not log.
compare_formats() {
  local schema=(--schema-from root@localhost --socket "$socket" --trust-schema)
  sql -e 'DROP DATABASE IF EXISTS bench'
  sql <"${log%/*}/schema.sql"
  compare 'events --format json' "$1" events "$log" --format json
  compare 'events --format text' '' events "$log" --format text
  compare 'events --format sql' '' events "$log" --format sql "${schema[@]}"
  compare 'events --format undo-sql' '' events "$log" --format undo-sql "${schema[@]}"
  compare summary "${2:-}" summary "$log"
}

start_server
against oltp
compare_formats 20 40
against bulk
compare_formats 10
against json
compare_formats 6
against compressed
compare_formats 10
against single
compare_formats ''
stop_server

printf '\nPeak memory\n'
for name in oltp bulk json compressed huge; do
  for format in json text; do
    command time -o "$scratch/kilobytes" -f %M relaylens events "$log_cache/$name/bin.000001" --format $format >/dev/null
    printf '  %-26s %7d MB\n' "$name, $format" $(($(<"$scratch/kilobytes") >> 10))
  done
done
