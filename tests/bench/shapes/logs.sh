# shellcheck shell=bash
# The logs of `./dev bench shapes`. Each writer takes a scale, 1 or 10, which multiplies both the size of the log
# and what sets its shape apart.
# shellcheck source=tests/bench/common.sh
source tests/bench/common.sh

# Three one-row transactions.
write_tiny_log() {
  sql bench -e 'CREATE TABLE notes (id INT PRIMARY KEY, note VARCHAR(40))'
  new_log
  sql bench -e "INSERT INTO notes VALUES (1, 'new'); UPDATE notes SET note = 'read'; DELETE FROM notes"
}

# One transaction of 400,000 small rows.
write_transaction_log() {
  make_numbers
  sql bench -e 'CREATE TABLE visits (id INT PRIMARY KEY, page INT, at DATETIME, agent CHAR(12)) ENGINE = BLACKHOLE'
  new_log
  sql bench -e "INSERT INTO visits SELECT a.n * 10000 + b.n, RAND() * 1e5, NOW(), LEFT(MD5(RAND()), 12)
    FROM numbers a, numbers b WHERE a.n <= 40 * $1"
}

# 100 columns, in transactions of one row.
write_wide_log() {
  local columns='' values='' column
  for ((column = 0; column < 25 * $1; ++column)); do
    columns+=", count$column INT, price$column DECIMAL(8, 2), day$column DATE, code$column VARCHAR(6)"
    values+=", n * 7 + $column, n / 3, CURDATE(), IF(n % 3, HEX(n + $column), NULL)"
  done
  sql bench -e "SET innodb_strict_mode = OFF; CREATE TABLE facts (id INT PRIMARY KEY $columns)"
  sql bench --delimiter=// -e "CREATE PROCEDURE churn(n INT) WHILE n > 0 DO INSERT INTO facts VALUES (n $values);
    UPDATE facts SET count0 = 0 WHERE id = n; DELETE FROM facts WHERE id = n; SET n = n - 1; END WHILE"
  fill_log $((6 * $1)) sql bench -e 'CALL churn(500)'
}

# Rows with 100 KB of random bytes and as much prose.
write_blobs_log() {
  make_numbers
  sql bench -e 'CREATE TABLE mail (id INT PRIMARY KEY, seen BOOL, attachment LONGBLOB, body LONGTEXT)'
  fill_log $((10 * $1)) sql bench -e "SET group_concat_max_len = 1 << 24;
    INSERT INTO mail SELECT 1, FALSE, GROUP_CONCAT(RANDOM_BYTES(1000) SEPARATOR ''),
      GROUP_CONCAT(REPEAT(CONCAT('It''s order ', n, ', which Zoë sent back as \"too small\" on the day after.\\n'), 14))
      FROM numbers WHERE n <= 100 * $1;
    UPDATE mail SET seen = TRUE; DELETE FROM mail"
}

# Text that has to be converted.
write_charsets_log() {
  make_numbers
  sql bench -e 'CREATE TABLE letters (id INT PRIMARY KEY, west VARCHAR(200) CHARSET latin1,
    east VARCHAR(200) CHARSET gbk, wide VARCHAR(200) CHARSET utf16) ENGINE = BLACKHOLE'
  fill_log $((6 * $1)) sql bench -e "INSERT INTO letters SELECT n, CONCAT(REPEAT('Grüße aus Köln, ', 5), n),
    CONCAT(REPEAT('北京市朝阳区', 5), n), CONCAT(REPEAT('Привет, мир ', 4), n) FROM numbers LIMIT 1000"
}

# Partial updates of 100 members at once, in a document of 2,000.
write_diffs_log() {
  local changes='' member
  for ((member = 1; member <= 100 * $1; ++member)); do changes+=", '\$.sku$((member * 20)).stock', @stock"; done
  make_numbers
  sql bench -e "CREATE TABLE catalogs (id INT PRIMARY KEY, body JSON);
    INSERT INTO catalogs SELECT 1, JSON_OBJECTAGG(CONCAT('sku', a.n * 2000 + b.n - 2000),
      JSON_OBJECT('stock', 0, 'name', LEFT(MD5(RAND()), 16))) FROM numbers a, numbers b WHERE a.n <= $1 AND b.n <= 2000;
    SET GLOBAL binlog_row_value_options = PARTIAL_JSON"
  fill_log $((2 * $1)) sql bench -e "SET @stock = FLOOR(RAND() * 30000) DIV 1;
    UPDATE catalogs SET body = JSON_SET(body $changes)"
}

# sysbench, logged as statements.
write_statements_log() {
  oltp prepare --table-size=5000 >/dev/null
  sql -e 'SET GLOBAL binlog_format = STATEMENT'
  fill_log $((5 * $1)) oltp run --table-size=5000
}

# What loading a dump logs as statements: INSERTs of 100 KB.
write_dump_log() {
  make_numbers
  sql bench -e 'CREATE TABLE people (id INT, name VARCHAR(60), born DATE, score DOUBLE) ENGINE = BLACKHOLE'
  sql bench --raw -e "SET group_concat_max_len = 1 << 24;
    SELECT CONCAT('SET binlog_format = STATEMENT; INSERT INTO people VALUES ', GROUP_CONCAT('(', b.n, ',',
      QUOTE(CONCAT('O''Neil ', LEFT(MD5(RAND()), 12))), ',', QUOTE(CURDATE()), ',', ROUND(RAND(), 4), ')'))
    FROM numbers a, numbers b WHERE a.n <= $1 AND b.n <= 2000" >"$scratch/dump.sql"
  fill_log $((6 * $1)) sql bench -e "source $scratch/dump.sql"
}

# sysbench on MariaDB, which logs each statement beside its rows.
write_mariadb_log() {
  oltp prepare --table-size=5000 >/dev/null
  fill_log $((6 * $1)) oltp run --table-size=5000
}

# 300 tables, written in turn.
write_tables_log() {
  local table
  for ((table = 0; table < 300 * $1; ++table)); do
    echo "CREATE TABLE tenant$table (id INT PRIMARY KEY, n INT, at DATETIME, note VARCHAR(40)) ENGINE = BLACKHOLE;"
    echo "INSERT INTO tenant$table VALUES (RAND() * 1e9, $table, NOW(), MD5(RAND()));" >&3
  done 3>"$scratch/round.sql" | sql bench
  fill_log $((4 * $1)) sql bench -e "source $scratch/round.sql"
}

# 300 files of 20 transactions.
write_files_log() {
  local file
  make_clicks
  new_log
  for ((file = 1; file < 300 * $1; ++file)); do echo 'CALL click(20); FLUSH BINARY LOGS;'; done | sql bench
  sql bench -e 'CALL click(20)'
}
