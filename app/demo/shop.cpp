#include "app/demo/shop.h"

#include "models/base/sql_quoting.h"
#include "models/resources/resources.h"

#include <fmt/format.h>

#include <random>

namespace relaylens::demo {
namespace {

constexpr int item_count = 50;
constexpr int customer_count = 40;

/// Makes up the shop's transactions, each as SQL.
class Trade {
public:
    std::string next() {
        ++turn_;
        if (turn_ % 400 == 60)
            return std::string(resources::rebuild_bestsellers_sql);
        if (turn_ % 100 == 20)
            return as_statement("DELETE FROM carts ORDER BY id LIMIT 25");
        if (turn_ % 100 == 70)
            return as_statement("UPDATE items SET stock = stock + 100 WHERE stock < 190");
        if (turn_ % 100 == 40)
            return std::string(resources::archive_orders_sql);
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

    std::mt19937 random_{std::random_device()()};
    std::uint64_t turn_ = 0;
};

} // namespace

void create_shop(const Server& source) {
    const auto session = source.connect();
    session->query(resources::create_shop_sql);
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
