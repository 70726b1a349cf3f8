-- MariaDB 5.3's TIME, DATETIME and TIMESTAMP with fractions, whose size only the schema tells.
-- servers: mariadb
SET NAMES utf8mb4;
CREATE DATABASE c_maria_old_fractions CHARACTER SET utf8mb4;
USE c_maria_old_fractions;
SET @was = @@GLOBAL.mysql56_temporal_format;
SET GLOBAL mysql56_temporal_format = OFF;
CREATE TABLE t (id INT PRIMARY KEY, t1 TIME(1), t4 TIME(4), t6 TIME(6), d2 DATETIME(2), d6 DATETIME(6), s3 TIMESTAMP(3) NULL, s6 TIMESTAMP(6) NULL);
SET GLOBAL mysql56_temporal_format = @was;
INSERT INTO t VALUES (1, '-838:59:59.9', '-00:00:00.0001', '838:59:59.999999', '0000-00-00', '9999-12-31 23:59:59.999999', '2001-02-03 04:05:06.007', 0);
UPDATE t SET t1 = '12:00:00.5', d2 = '2020-02-29 01:02:03.04';
