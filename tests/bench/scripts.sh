#!/usr/bin/env bash
# Times the undoing of an UPDATE without WHERE, from the server's log to its restored rows. The peer is mysqlbinlog,
# piped into the client to repeat that UPDATE. See docs/performance.md.
# shellcheck source=tests/bench/common.sh
source tests/bench/common.sh

seconds() { printf ' %.2f s |' "$(median_seconds 1 "$@")"; }
write_undo() {
  command time -o "$scratch/kilobytes" -f %M \
    relaylens events mysql://root@localhost --socket "$socket" --format undo-sql >"$scratch/undo.sql"
}
run() { sql <"$1"; }

start_server
printf '| Rows | Writing | Memory | Running | Peer |\n|--:|--:|--:|--:|--:|\n'
for rows in 30000 300000; do
  sql -e "DROP DATABASE IF EXISTS bench; CREATE DATABASE bench; USE bench; SET cte_max_recursion_depth = $rows;
    CREATE TABLE items (id INT PRIMARY KEY, price INT, name VARCHAR(30));
    INSERT INTO items WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < $rows)
      SELECT n, n, CONCAT('item ', n) FROM r"
  new_log
  sql -e 'UPDATE bench.items SET price = 0'
  mysqlbinlog --no-defaults --skip-gtids "$scratch/data/bin.000001" >"$scratch/peer.sql"
  printf '| %d |' $rows
  seconds write_undo
  printf ' %d MB |' $(($(<"$scratch/kilobytes") >> 10))
  seconds run "$scratch/undo.sql"
  (($(sql -e 'SELECT SUM(price = id) FROM bench.items') == rows)) || { echo 'dev: the undo missed rows' >&2; exit 1; }
  seconds run "$scratch/peer.sql"
  echo
done
