#include "app/demo/shop.h"

#include "models/base/sql_quoting.h"

#include <fmt/format.h>

#include <random>

namespace relaylens::demo {
namespace {

constexpr const char* shop_schema = R"(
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
               ROW('planter'), ROW('bookend'), ROW('candlestick')) AS t (thing))";

constexpr int item_count = 50;
constexpr int customer_count = 40;

/// Makes up the shop's transactions, each as SQL.
class Trade {
public:
    std::string next() {
        ++turn_;
        if (turn_ % 400 == 60)
            return rebuild_bestsellers();
        if (turn_ % 100 == 20)
            return as_statement("DELETE FROM carts ORDER BY id LIMIT 25");
        if (turn_ % 100 == 70)
            return as_statement("UPDATE items SET stock = stock + 100 WHERE stock < 190");
        if (turn_ % 100 == 40)
            return archive_orders();
        switch (between(0, 9)) {
        case 0: return between(0, 3) == 0 ? sign_up() : change_preferences();
        case 1:
        case 2:
        case 3: return add_to_cart();
        case 4:
        case 5: return place_order();
        case 6:
        case 7: return "UPDATE orders SET status = 'paid' WHERE status = 'open' ORDER BY id LIMIT 1";
        default: return ship_order();
        }
    }

    Duration pause() { return std::chrono::milliseconds(between(10, 90)); }

    std::string sign_up() {
        return fmt::format(
            "INSERT INTO customers (email, city, preferences) VALUES ('customer{}@example.com', {}, "
            "JSON_OBJECT('newsletter', TRUE, 'currency', 'EUR', 'visits', 1))",
            between(10'000, 99'999),
            one_of({"Zürich", "São Paulo", "Kraków", "京都", "Lagos", "Leeds", "Montréal"}));
    }

private:
    int between(int low, int high) { return std::uniform_int_distribution(low, high)(random_); }

    std::string one_of(const std::vector<std::string_view>& texts) {
        return sql_string(texts[random_() % texts.size()]);
    }

    static std::string as_statement(std::string_view sql) {
        return fmt::format("SET binlog_format = STATEMENT; {}; SET binlog_format = ROW", sql);
    }

    std::string change_preferences() {
        return fmt::format(
            "UPDATE customers SET preferences = JSON_SET(preferences, '$.currency', {}, '$.visits', "
            "CAST(preferences->'$.visits' AS SIGNED) + 1) WHERE id = {}",
            one_of({"EUR", "USD", "JPY"}), between(1, customer_count));
    }

    std::string add_to_cart() {
        return fmt::format("INSERT INTO carts (customer_id, item_id) VALUES ({}, {})",
                           between(1, customer_count), between(1, item_count));
    }

    std::string place_order() {
        const int first_item = between(1, item_count - 2);
        return fmt::format(
            "BEGIN; INSERT INTO orders (customer_id, total, delivery, note) "
            "SELECT {0}, SUM(price) * {1}, JSON_OBJECT('method', {2}, 'days', JSON_ARRAY(2, 4)), {3} "
            "FROM items WHERE {4}; "
            "INSERT INTO order_lines SELECT LAST_INSERT_ID(), id, {1}, price FROM items WHERE {4}; "
            "UPDATE items SET stock = stock - {1} WHERE {4}; COMMIT",
            between(1, customer_count), between(1, 3), one_of({"post", "courier", "pickup"}),
            between(0, 3) == 0 ? one_of({"Please wrap it 🎁", "Don't ring the bell", ""}) : "NULL",
            fmt::format("id BETWEEN {} AND {}", first_item, first_item + between(0, 2)));
    }

    std::string ship_order() {
        return fmt::format(
            "UPDATE orders SET status = 'shipped', delivery = JSON_SET(delivery, '$.tracking', "
            "'P{}') WHERE status = 'paid' ORDER BY id LIMIT 1",
            between(10'000'000, 99'999'999));
    }

    static std::string archive_orders() {
        return "DELETE orders, order_lines FROM orders JOIN order_lines ON order_id = id "
               "WHERE status = 'shipped' AND updated_at < NOW() - INTERVAL 1 MINUTE";
    }

    static std::string rebuild_bestsellers() {
        return "DROP TABLE IF EXISTS bestsellers; "
               "CREATE TABLE bestsellers (item_id INT UNSIGNED PRIMARY KEY, sold INT NOT NULL); "
               "INSERT INTO bestsellers SELECT item_id, SUM(quantity) AS sold FROM order_lines "
               "GROUP BY item_id ORDER BY sold DESC LIMIT 10; "
               "ALTER TABLE bestsellers ADD KEY (sold)";
    }

    std::mt19937 random_{std::random_device()()};
    std::uint64_t turn_ = 0;
};

} // namespace

void create_shop(const Server& source) {
    const auto session = source.connect();
    session->query(shop_schema);
    Trade trade;
    session->query("BEGIN");
    for (int i = 0; i < customer_count; ++i)
        session->query(trade.sign_up());
    session->query("COMMIT");
}

void run_shop(const Server& source, const std::stop_token& stop) {
    Trade trade;
    do {
        try {
            mysql::Connection session(source.root_login(), stop);
            session.query("USE shop");
            while (sleep_for(trade.pause(), stop))
                session.query(trade.next());
        } catch (const Cancelled&) {
            return;
        } catch (const mysql::ServerError&) {
            // The user has root, and may well kill this session or drop a table. The shop carries on.
            continue;
        }
    } while (sleep_for(std::chrono::milliseconds(100), stop));
}

} // namespace relaylens::demo
