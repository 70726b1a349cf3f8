# shellcheck shell=bash
# What the benchmarks share: a MySQL 8.4 server, the logs that it writes, and a stopwatch. Source it from the
# top of the checkout.
set -euo pipefail
export LC_ALL=C.UTF-8

readonly mysql_bin=$PWD/build/servers/8.4/bin
readonly log_cache=${RELAYLENS_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/relaylens-dev}/bench-logs
export PATH=$PWD/build/${RELAYLENS_PRESET:-release}/bin:$mysql_bin:$PATH

scratch=$(mktemp -d)
readonly scratch socket=$scratch/socket
server_pid=
trap 'stop_server; rm -rf "$scratch"' EXIT

sql() { mysql --no-defaults --socket="$socket" --user=root --default-character-set=utf8mb4 -BN "$@"; }

# start_server [LOG...]: a new server that listens on $socket only, and has these logs as its oldest.
start_server() {
  local options=(--no-defaults --datadir="$scratch/data" --user="$(id -un)" --log-error="$scratch/error.log")
  local number=0 log
  stop_server
  rm -rf "$scratch/data"
  mysqld "${options[@]}" --initialize-insecure
  for log; do
    ((++number))
    ln -s "$log" "$scratch/data/$(printf bin.%06d $number)"
    printf './bin.%06d\n' $number >>"$scratch/data/bin.index"
  done
  mysqld "${options[@]}" --skip-networking --mysqlx=OFF --socket="$socket" --log-bin=bin --gtid-mode=ON \
    --enforce-gtid-consistency=ON --sync-binlog=0 --innodb-flush-log-at-trx-commit=0 --skip-innodb-doublewrite \
    --innodb-buffer-pool-size=512M --innodb-redo-log-capacity=512M --binlog-expire-logs-auto-purge=OFF \
    --performance-schema=OFF --character-set-server=utf8mb4 --max-allowed-packet=1G &
  server_pid=$!
  until sql -e 'DO 0' 2>/dev/null; do
    kill -0 $server_pid 2>/dev/null || { cat "$scratch/error.log" >&2; exit 1; }
    sleep 0.2
  done
}

stop_server() {
  [[ $server_pid ]] || return 0
  kill -KILL "$server_pid"
  wait "$server_pid" 2>/dev/null || true
  server_pid=
}

# fill_log MEGABYTES COMMAND...: in a new log, repeats the command until the log has that size.
fill_log() {
  local bytes=$(($1 << 20))
  shift
  sql -e 'RESET BINARY LOGS AND GTIDS'
  while (($(stat -c %s "$scratch/data/bin.000001") < bytes)); do "$@"; done
}

oltp() {
  sysbench oltp_write_only --mysql-socket="$socket" --mysql-user=root --mysql-db=bench --tables=4 \
    --table-size=50000 --threads=4 --time=0 --events=2000 --verbosity=1 "$@"
}

write_oltp_log() {
  oltp prepare >/dev/null
  fill_log 256 oltp run
}

write_compressed_log() {
  oltp prepare >/dev/null
  sql -e 'SET GLOBAL binlog_transaction_compression = ON'
  fill_log 64 oltp run
}

make_numbers() {
  sql bench -e 'SET cte_max_recursion_depth = 10000;
    CREATE TABLE numbers WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 10000) TABLE r'
}

# Inserts 10,000 rows, updates them and deletes them.
write_bulk_log() {
  make_numbers
  sql bench -e "CREATE TABLE orders (id BIGINT PRIMARY KEY AUTO_INCREMENT, customer INT, quantity SMALLINT,
    total DECIMAL(12, 2), placed DATETIME(6), note VARCHAR(100), weight DOUBLE,
    status ENUM('open', 'paid', 'shipped', 'returned'))"
  fill_log 256 sql bench -e "
    INSERT INTO orders SELECT NULL, RAND() * 1e7, RAND() * 100, RAND() * 1e5,
      NOW(6) - INTERVAL RAND() * 1e13 MICROSECOND,
      CONCAT(ELT(1 + n % 4, 'Grüße aus Köln ', 'leave at the door ', '東京都渋谷区 ', 'gift \"wrapped\" 🎁 '),
             LEFT(MD5(RAND()), 8 + n % 24)), RAND() * 1000, 1 + n % 4 FROM numbers;
    UPDATE orders SET total = total * 1.1, status = 'paid', placed = NOW(6);
    DELETE FROM orders"
}

write_json_log() {
  make_numbers
  sql bench -e 'CREATE TABLE documents (id BIGINT PRIMARY KEY AUTO_INCREMENT, body JSON)'
  local item="JSON_OBJECT('sku', LEFT(MD5(RAND()), 12), 'quantity', FLOOR(RAND() * 9) DIV 1,
    'price', ROUND(RAND() * 500, 2), 'gift', RAND() < 0.2)"
  fill_log 128 sql bench -e "
    INSERT INTO documents SELECT NULL, JSON_OBJECT('order', n, 'session', UUID(), 'coupon', NULL,
      'customer', JSON_OBJECT('name', CONCAT('Zoë ', LEFT(MD5(RAND()), 10)), 'email', CONCAT(n, '@example.com'),
        'location', JSON_ARRAY(RAND() * 90, RAND() * 180), 'visits', FLOOR(RAND() * 1e6) DIV 1),
      'tags', JSON_ARRAY('web', 'returning', 'newsletter', LEFT(MD5(RAND()), 6)),
      'items', JSON_ARRAY($item, $item, $item, $item, $item),
      'comment', CONCAT('Said \"thanks\".\\n', SHA2(RAND(), 512), ' ', MD5(RAND()))) FROM numbers LIMIT 2000"
}

write_single_log() {
  sql bench -e "CREATE TABLE clicks (id BIGINT PRIMARY KEY AUTO_INCREMENT, page INT, at DATETIME(6), agent VARCHAR(40))"
  sql bench --delimiter=// -e "CREATE PROCEDURE click(times INT) WHILE times > 0 DO
    INSERT INTO clicks VALUES (NULL, RAND() * 1e5, NOW(6), LEFT(MD5(RAND()), 20)); SET times = times - 1; END WHILE"
  fill_log 64 sql bench -e 'CALL click(5000)'
}

# One transaction of 300 MB, and then one row of 100 MB.
write_huge_log() {
  make_numbers
  sql bench -e "CREATE TABLE files (id INT, content LONGBLOB) ENGINE = BLACKHOLE"
  fill_log 1 sql bench -e "
    INSERT INTO files SELECT a.n, RANDOM_BYTES(1000) FROM numbers a, numbers b WHERE b.n <= 30;
    INSERT INTO files VALUES (0, REPEAT(RANDOM_BYTES(1024), 100 * 1024))"
}

# need_log NAME: has write_NAME_log make $log_cache/NAME/bin.000001, unless an earlier run did.
need_log() {
  [[ ! -e $log_cache/$1/bin.000001 ]] || return 0
  command -v sysbench >/dev/null || { echo "dev: the benchmarks need sysbench on PATH" >&2; exit 1; }
  echo "Writing the $1 log to $log_cache" >&2
  start_server
  sql -e 'CREATE DATABASE bench'
  "write_$1_log"
  sql -e 'FLUSH BINARY LOGS'
  mkdir -p "$log_cache/$1"
  mysqldump --no-defaults --socket="$socket" --user=root --no-data --set-gtid-purged=OFF --databases bench \
    >"$log_cache/$1/schema.sql"
  stop_server
  mv "$scratch/data/bin.000001" "$log_cache/$1/part"
  mv "$log_cache/$1/part" "$log_cache/$1/bin.000001"
}

# median_seconds RUNS COMMAND...: the wall time of the whole process, writing to /dev/null.
median_seconds() {
  local runs=$1 run start
  shift
  for ((run = 0; run < runs; ++run)); do
    start=$EPOCHREALTIME
    "$@" >/dev/null 2>"$scratch/stderr" || { cat "$scratch/stderr" >&2; exit 1; }
    echo "$start $EPOCHREALTIME"
  done | awk '{ print $2 - $1 }' | sort -g | awk '{ times[NR] = $1 } END { print times[int((NR + 1) / 2)] }'
}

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
