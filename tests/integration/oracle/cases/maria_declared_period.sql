-- System versioning with declared period columns, no key, and a column that is left out of it.
-- servers: mariadb
SET NAMES utf8mb4;
CREATE DATABASE c_maria_declared_period CHARACTER SET utf8mb4;
USE c_maria_declared_period;
CREATE TABLE t (n INT, free INT WITHOUT SYSTEM VERSIONING, since TIMESTAMP(6) AS ROW START, until_ TIMESTAMP(6) AS ROW END,
  PERIOD FOR SYSTEM_TIME (since, until_)) WITH SYSTEM VERSIONING;
INSERT INTO t (n, free) VALUES (1, 1), (2, 2);
UPDATE t SET n = 10 WHERE n = 1;
UPDATE t SET free = 20 WHERE n = 2;
UPDATE t SET n = 1 WHERE n = 10;
DELETE FROM t WHERE n = 1;
