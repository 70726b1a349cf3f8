#!/usr/bin/env bash
# Times both programs on logs of unusual shapes, and prints the tables of docs/performance.md. SHAPES picks some.
# shellcheck source=tests/bench/shapes/logs.sh
source tests/bench/shapes/logs.sh

read -ra shapes <<<"${SHAPES:-tiny transaction wide blobs charsets diffs statements dump mariadb tables files}"
declare -rA titles=([tiny]='Three transactions' [transaction]='One transaction of 4 million rows'
  [wide]='1,000 columns' [blobs]='Rows with 1 MB of BLOB and of TEXT' [charsets]='latin1, GBK and UTF-16'
  [diffs]='1,000 partial updates to each 1 MB of JSON' [statements]='sysbench as statements'
  [dump]='INSERT statements of 1 MB' [mariadb]='sysbench on MariaDB' [tables]='3,000 tables' [files]='3,000 files')
# The server has these logs but not their rows, so the scripts may ask it only for definitions.
readonly schema=(--schema-from definitions@localhost --socket "$socket" --trust-schema)
readonly browser_bench=build/${RELAYLENS_PRESET:-release}/test-bin/browser_bench
export QT_QPA_PLATFORM=${QT_QPA_PLATFORM:-offscreen}

use_flavour_of() {
  if [[ $1 == mariadb ]]; then
    flavour=mariadb
    decode=("$mariadb_home/bin/mariadb-binlog")
  else
    flavour=mysql
    decode=(mysqlbinlog)
  fi
  decode+=(--no-defaults -v --base64-output=DECODE-ROWS)
}

# ratio PEER-SECONDS RELAYLENS-ARGUMENT...: a cell that says how many times faster we are.
ratio() {
  median_seconds 3 relaylens "${@:2}" |
    awk -v peer="$1" '{ printf " %.*f× |", peer / $1 < 9.95, peer / $1 }'
}

# on_files FUNCTION FOLDER: calls it with the arguments of each command that needs no server.
on_files() {
  "$1" events "$2" --format json
  "$1" events "$2" --format text
  "$1" events "$2" --format json --filter 'row.@1 = -1'
  "$1" events "$2" --format json --filter nowhere
  "$1" summary "$2"
}

bytes_in() { cat "$1"/bin.* | wc -c; }

against_peer() { ratio "$peer" "$@"; }

speed_row() {
  local folder=$log_cache/$1-10
  peer=$(median_seconds 3 "${decode[@]}" "$folder"/bin.*)
  awk -v title="${titles[$1]}" -v bytes="$(bytes_in "$folder")" -v peer="$peer" 'BEGIN {
    size = bytes < 2^20 ? sprintf("%.0f KB", bytes / 2^10) : sprintf("%.0f MB", bytes / 2^20)
    printf "| %s | %s | %.0f ms |", title, size, 1000 * peer
  }'
  on_files against_peer "$folder"
  against_peer events "$folder" --format sql "${schema[@]}"
  case $1 in
  statements | dump) printf ' |' ;; # cannot be undone
  *) against_peer events "$folder" --format undo-sql "${schema[@]}" ;;
  esac
  peer=$(median_seconds 1 "${decode[@]}" --read-from-remote-server --socket="$socket" --user=root --to-last-log \
    bin.000001)
  against_peer events mysql://root@localhost --socket "$socket" --format json
  echo
}

# peak_megabytes OUTPUT COMMAND...
peak_megabytes() {
  command time -o "$scratch/kilobytes" -f %M "${@:2}" >"$1" 2>"$scratch/stderr" || { cat "$scratch/stderr" >&2; exit 1; }
  echo $(($(<"$scratch/kilobytes") >> 10))
}

cost() {
  echo "$(median_seconds 3 relaylens "$@") $(peak_megabytes /dev/null relaylens "$@")"
}

# Of the command that fares worst.
growth_row() {
  local scale
  for scale in 1 10; do on_files cost "$log_cache/$1-$scale" >"$scratch/cost-$scale"; done
  paste "$scratch"/cost-{1,10} | awk -v title="${titles[$1]}" -v small="$(bytes_in "$log_cache/$1-1")" \
    -v large="$(bytes_in "$log_cache/$1-10")" '
    $3 / $1 > time { time = $3 / $1 }
    $2 > before { before = $2 }
    $4 > after { after = $4 }
    END { printf "| %s | %.1f× | %.1f× | %d MB | %d MB |\n", title, large / small, time, before, after }'
}

window_row() {
  local memory
  memory=$(peak_megabytes "$scratch/tour" "$browser_bench" tour "$log_cache/$1-10")
  echo "| ${titles[$1]} | $(sed 's/ / | /g' "$scratch/tour") | $memory MB |"
}

for shape in "${shapes[@]}"; do
  use_flavour_of "$shape"
  need_log "$shape" 10
  [[ $shape == tiny ]] || need_log "$shape" 1
done

cat <<'TEXT'
| Log | Size | Peer | `json` | `text` | A value | A word | `summary` | `sql` | `undo-sql` | From a server |
|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|
TEXT
for shape in "${shapes[@]}"; do
  use_flavour_of "$shape"
  serve_logs "$log_cache/$shape-10"
  sql -e 'SET sql_log_bin = 0; CREATE USER definitions@localhost; GRANT SELECT, PROCESS ON *.* TO definitions@localhost'
  speed_row "$shape"
done
stop_server

printf '\n| Log | Bytes grow | Time grows | Memory before | After |\n|---|--:|--:|--:|--:|\n'
for shape in "${shapes[@]}"; do [[ $shape == tiny ]] || growth_row "$shape"; done

cat <<'TEXT'

| Log | First shown | All listed | Select | A value | A word | Activity | Longest stall | Memory |
|---|--:|--:|--:|--:|--:|--:|--:|--:|
TEXT
for shape in "${shapes[@]}"; do window_row "$shape"; done
