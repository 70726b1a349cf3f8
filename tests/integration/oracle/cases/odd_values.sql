-- Labels that a collation confuses, bytes that are no text, ZEROFILL, negative zero, keys of awkward types.
-- servers: 5.7 8.0 8.4 9.6 mariadb
SET NAMES utf8mb4;
CREATE DATABASE c_odd_values CHARACTER SET utf8mb4;
USE c_odd_values;
SET SESSION sql_mode = '';
CREATE TABLE labels (e ENUM('a', 'A', '', 'z'), s SET('x', 'X', 'y'), z INT(5) ZEROFILL, d DOUBLE);
INSERT INTO labels VALUES (1, 1, 7, -0e0), (2, 2, 4294967295, 0e0), (3, 7, 0, 5e-324), (4, 0, NULL, NULL), (0, 4, 1, 1);
UPDATE labels SET z = 9 WHERE e + 0 = 2;
DELETE FROM labels WHERE e + 0 = 1;
CREATE TABLE awkward (f FLOAT, b BINARY(4), t TEXT CHARACTER SET latin1 COLLATE latin1_german2_ci, at TIMESTAMP(6), y YEAR, n INT,
  PRIMARY KEY (f, b, t(3), at, y));
INSERT INTO awkward VALUES (0.1, 'a', 'äpfel', '2020-01-01 00:00:00.000001', 0, 1), (0.1, 'a ', 'äpfel', '2020-01-01', 2000, 2);
UPDATE awkward SET n = n + 10, at = at;
CREATE TABLE parts (id INT PRIMARY KEY, w CHAR(255)) PARTITION BY HASH (id) PARTITIONS 3;
INSERT INTO parts VALUES (1, REPEAT('🙂', 255)), (2, 'x');
UPDATE parts SET id = id + 10;
