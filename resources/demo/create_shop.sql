CREATE DATABASE shop CHARACTER SET utf8mb4;
USE shop;

CREATE TABLE customers (
  id INT UNSIGNED AUTO_INCREMENT PRIMARY KEY,
  email VARCHAR(80) NOT NULL,
  city VARCHAR(40) NOT NULL,
  preferences JSON,
  joined_at TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP);

CREATE TABLE items (
  id INT UNSIGNED AUTO_INCREMENT PRIMARY KEY,
  name VARCHAR(60) NOT NULL,
  price DECIMAL(8,2) NOT NULL,
  stock INT NOT NULL);

CREATE TABLE carts (
  id BIGINT UNSIGNED AUTO_INCREMENT PRIMARY KEY,
  customer_id INT UNSIGNED NOT NULL,
  item_id INT UNSIGNED NOT NULL,
  added_at DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP);

CREATE TABLE orders (
  id BIGINT UNSIGNED AUTO_INCREMENT PRIMARY KEY,
  customer_id INT UNSIGNED NOT NULL,
  status ENUM('open', 'paid', 'shipped') NOT NULL DEFAULT 'open',
  total DECIMAL(10,2) NOT NULL,
  delivery JSON NOT NULL,
  note VARCHAR(120),
  updated_at DATETIME(6) NOT NULL DEFAULT CURRENT_TIMESTAMP(6) ON UPDATE CURRENT_TIMESTAMP(6),
  KEY (status));

CREATE TABLE order_lines (
  order_id BIGINT UNSIGNED NOT NULL,
  item_id INT UNSIGNED NOT NULL,
  quantity TINYINT UNSIGNED NOT NULL,
  price DECIMAL(8,2) NOT NULL,
  PRIMARY KEY (order_id, item_id));

CREATE TABLE coupons (
  code VARCHAR(24) PRIMARY KEY,
  percent TINYINT UNSIGNED NOT NULL,
  issued_by VARCHAR(24) NOT NULL);

CREATE TABLE price_history (
  day DATE NOT NULL,
  item_id INT UNSIGNED NOT NULL,
  price DECIMAL(8,2) NOT NULL,
  PRIMARY KEY (day, item_id),
  KEY (item_id, price));

INSERT INTO items (name, price, stock)
  SELECT CONCAT(material, ' ', thing), 4.90 + CRC32(CONCAT(material, thing)) % 90, 200
  FROM (VALUES ROW('Oak'), ROW('Copper'), ROW('Glass'), ROW('Bamboo'), ROW('Slate')) AS m (material),
       (VALUES ROW('lamp'), ROW('bowl'), ROW('tray'), ROW('vase'), ROW('clock'), ROW('frame'), ROW('coaster'),
               ROW('planter'), ROW('bookend'), ROW('candlestick')) AS t (thing);
