# shellcheck shell=bash
# What the benchmarks share: a MySQL 8.4 server, the logs that it writes, and a stopwatch. Source it from the
# top of the checkout.
set -euo pipefail
export LC_ALL=C.UTF-8

readonly mysql_bin=$PWD/build/servers/8.4/bin
readonly mariadb_home=$PWD/build/servers/mariadb
readonly log_cache=${RELAYLENS_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/relaylens-dev}/bench-logs
export PATH=$PWD/build/${RELAYLENS_PRESET:-release}/bin:$mysql_bin:$PATH

scratch=$(mktemp -d)
readonly scratch socket=$scratch/socket
server_pid=
flavour=mysql
trap 'stop_server; rm -rf "$scratch"' EXIT

sql() { mysql --no-defaults --socket="$socket" --user=root --default-character-set=utf8mb4 -BN "$@"; }

# start_server [LOG...]: a new server of $flavour that listens on $socket only, and has these logs as its oldest.
start_server() {
  local options=(--no-defaults --datadir="$scratch/data" --user="$(id -un)" --log-error="$scratch/error.log")
  local server=(mysqld)
  stop_server
  rm -rf "$scratch/data"
  if [[ $flavour == mariadb ]]; then
    server=(env LD_LIBRARY_PATH="$mariadb_home/lib/x86_64-linux-gnu" "$mariadb_home/sbin/mariadbd")
    options+=(--basedir="$mariadb_home")
    "${server[@]:0:2}" "$mariadb_home/bin/mariadb-install-db" "${options[@]}" --skip-test-db \
      --auth-root-authentication-method=normal >/dev/null
    options+=(--server-id=1 --binlog-format=ROW --table-open-cache=400)
  else
    mysqld "${options[@]}" --initialize-insecure
    options+=(--mysqlx=OFF --gtid-mode=ON --enforce-gtid-consistency=ON --innodb-redo-log-capacity=512M
      --binlog-expire-logs-auto-purge=OFF)
  fi
  if (($#)); then
    ln -s "$@" "$scratch/data"
    printf './%s\n' "${@##*/}" >"$scratch/data/bin.index"
  fi
  "${server[@]}" "${options[@]}" --skip-networking --socket="$socket" --log-bin=bin --sync-binlog=0 \
    --innodb-flush-log-at-trx-commit=0 --skip-innodb-doublewrite --innodb-buffer-pool-size=512M \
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

# serve_logs FOLDER: a server with the logs that need_log left there, and with their tables.
serve_logs() {
  start_server "$1"/bin.*
  # The tables must be older than the log, as they were on the server that wrote it.
  sql --init-command='SET sql_log_bin = 0, timestamp = 1e9, innodb_strict_mode = OFF' <"$1/schema.sql"
}

new_log() {
  if [[ $flavour == mariadb ]]; then sql -e 'RESET MASTER'; else sql -e 'RESET BINARY LOGS AND GTIDS'; fi
}

# fill_log MEGABYTES COMMAND...: in a new log, repeats the command until the log has that size.
fill_log() {
  local bytes=$(($1 << 20))
  shift
  new_log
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

make_clicks() {
  sql bench -e "CREATE TABLE clicks (id BIGINT PRIMARY KEY AUTO_INCREMENT, page INT, at DATETIME(6), agent VARCHAR(40))"
  sql bench --delimiter=// -e "CREATE PROCEDURE click(times INT) WHILE times > 0 DO
    INSERT INTO clicks VALUES (NULL, RAND() * 1e5, NOW(6), LEFT(MD5(RAND()), 20)); SET times = times - 1; END WHILE"
}

write_single_log() {
  make_clicks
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

# need_log NAME [SCALE]: has write_NAME_log fill the folder $log_cache/NAME[-SCALE], unless an earlier run did.
need_log() {
  local folder=$log_cache/$1${2:+-$2} logs
  [[ ! -e $folder/bin.000001 ]] || return 0
  command -v sysbench >/dev/null || { echo "dev: the benchmarks need sysbench on PATH" >&2; exit 1; }
  echo "Writing $folder" >&2
  start_server
  sql -e 'CREATE DATABASE bench'
  "write_$1_log" "${@:2}"
  sql -e 'FLUSH BINARY LOGS'
  rm -rf "$folder" "$folder.part"
  mkdir -p "$folder.part"
  mysqldump --no-defaults --socket="$socket" --user=root --no-data --set-gtid-purged=OFF --column-statistics=0 \
    --skip-lock-tables --skip-add-drop-table --databases bench >"$folder.part/schema.sql"
  stop_server
  logs=("$scratch"/data/bin.[0-9]*)
  mv "${logs[@]:0:${#logs[@]}-1}" "$folder.part"
  mv "$folder.part" "$folder"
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
