#!/usr/bin/env bash
# Times `relaylens events` on a server beside `mysqlbinlog -R`, and follows a server that commits as fast as it
# can. See docs/performance.md.
# shellcheck source=tests/bench/common.sh
source tests/bench/common.sh

readonly source=(mysql://root@localhost --socket "$socket" --format json)

for name in oltp bulk single; do need_log $name; done

for name in oltp bulk single; do
  serve_logs "$log_cache/$name"
  against $name --read-from-remote-server --socket="$socket" --user=root bin.000001
  report 'mysqlbinlog --raw' "$(median_seconds 3 mysqlbinlog --no-defaults --read-from-remote-server --raw \
    --socket="$socket" --user=root --result-file="$scratch/copy-" bin.000001)"
  compare 'with names' 4 events "${source[@]}" --trust-schema
  compare 'and a search for ALTERs' '' events "${source[@]}"
done

start_server
sql -e 'CREATE DATABASE bench; CREATE TABLE bench.clicks (id BIGINT, at DATETIME(6)) ENGINE = BLACKHOLE'
sql bench --delimiter=// -e 'CREATE PROCEDURE click(times INT) WHILE times > 0 DO
  INSERT INTO clicks VALUES (times, NOW(6)); SET times = times - 1; END WHILE'

readonly commits=500000
relaylens events "${source[@]}" --follow > >(head -n $commits >/dev/null && echo "$EPOCHREALTIME" >"$scratch/last") &
follower=$!
until [[ $(sql -e "SELECT 1 FROM information_schema.PROCESSLIST WHERE COMMAND = 'Binlog Dump'") ]]; do sleep 0.1; done
start=$EPOCHREALTIME
sql bench -e "CALL click($commits)"
end=$EPOCHREALTIME
until [[ -s $scratch/last ]]; do kill -0 $follower && sleep 0.1; done
ticks=$(awk '{ print $14 + $15 }' /proc/$follower/stat)
kill $follower
awk -v commits=$commits -v start="$start" -v end="$end" -v last="$(<"$scratch/last")" -v ticks="$ticks" \
  -v hertz="$(getconf CLK_TCK)" 'BEGIN {
  printf "\nFollowing %d one-row commits, made at %d a second\n", commits, commits / (end - start)
  printf "  the last was printed %.0f ms after the writer ended\n", 1000 * (last - end)
  printf "  relaylens took %.1f microseconds of CPU time for each\n", 1e6 * ticks / hertz / commits
}'
