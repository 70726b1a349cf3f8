#!/usr/bin/env bash
# Times `relaylens events` and `summary` beside mysqlbinlog, and measures their memory. See docs/performance.md.
# shellcheck source=tests/bench/common.sh
source tests/bench/common.sh

for name in oltp bulk json compressed single huge; do need_log $name; done

# against NAME [MYSQLBINLOG ARGUMENT...]: times the peer for the `compare` lines that follow.
against() {
  log=$log_cache/$1/bin.000001
  megabytes=$(($(stat -c %s "$log") >> 20))
  printf '\n%s, %d MB\n' "$1${2:+ from a server}" $megabytes
  shift
  cat "$log" >/dev/null
  peer=$(median_seconds 3 mysqlbinlog --no-defaults -v --base64-output=DECODE-ROWS "${@:-$log}")
  report mysqlbinlog "$peer"
}

report() {
  awk -v label="$1" -v seconds="$2" -v target="${3:-}" -v peer="$peer" -v megabytes="$megabytes" 'BEGIN {
    printf "  %-26s %7.3f s %7.0f MB/s %6.1fx", label, seconds, megabytes / seconds, peer / seconds
    print target == "" ? "" : sprintf("   target %sx%s", target, peer / seconds < target ? ", MISSED" : "")
  }'
}

# compare LABEL TARGET RELAYLENS-ARGUMENT...
compare() {
  local seconds
  seconds=$(median_seconds 7 relaylens "${@:3}")
  report "$1" "$seconds" "$2"
}

# The scripts need column names, which a server with default settings does not log.
compare_formats() {
  local schema=(--schema-from root@localhost --socket "$socket" --trust-schema)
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

for name in oltp single; do
  start_server "$log_cache/$name/bin.000001"
  against $name --read-from-remote-server --socket="$socket" --user=root bin.000001
  compare 'events --format json' 4 events mysql://root@localhost --socket "$socket" --format json
done
stop_server

printf '\nPeak memory\n'
for name in oltp bulk json compressed huge; do
  for format in json text; do
    command time -o "$scratch/kilobytes" -f %M relaylens events "$log_cache/$name/bin.000001" --format $format >/dev/null
    printf '  %-26s %7d MB\n' "$name, $format" $(($(<"$scratch/kilobytes") >> 10))
  done
done
