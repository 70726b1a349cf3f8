-- Columns that MySQL adds: a generated primary key and those behind functional indexes; a column bound to an SRID.
-- servers: 8.0 8.4 9.6
SET NAMES utf8mb4;
CREATE DATABASE c_hidden_columns CHARACTER SET utf8mb4;
USE c_hidden_columns;
SET SESSION sql_generate_invisible_primary_key = ON;
CREATE TABLE t (a INT, j JSON, p POINT SRID 4326, KEY ((a + 1)), KEY ((CAST(j->'$.n' AS UNSIGNED ARRAY))));
INSERT INTO t VALUES (1, '{"n": [1, 2]}', ST_GeomFromText('POINT(10 120)', 4326)), (2, NULL, NULL);
UPDATE t SET a = a + 5;
