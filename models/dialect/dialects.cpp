#include "models/dialect/dialects.h"

#include "models/base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace relaylens::replication {
namespace {

struct Product {
    std::string_view name;
    /// True on this product, and valid on all, as "@@version_comment LIKE 'Percona%'" is.
    std::string_view condition;
    Dialect (*dialect)(unsigned version);
};

/// The first that matches counts, so a fork goes above its parent.
constexpr auto products = std::to_array<Product>({
    {"mariadb", "0 /*M! + 1 */", mariadb_dialect}, // Only MariaDB runs such a comment.
    {"mysql", "TRUE", mysql_dialect},
});

unsigned version_number(std::string_view version) {
    auto parts = split(version.substr(0, version.find_first_not_of("0123456789.")), '.');
    parts.resize(3);
    unsigned number = 0;
    for (const auto part : parts)
        number = number * 100 + parse_number<unsigned>(part).value_or(0);
    return number;
}

} // namespace

std::string dialect_name_sql() {
    std::string sql = "CASE";
    for (const auto& product : products)
        sql += fmt::format(" WHEN {} THEN '{}'", product.condition, product.name);
    return sql + " END";
}

Dialect dialect_for(std::string_view version, std::string_view name) {
    const auto* product = std::ranges::find(products, name, &Product::name);
    if (product == products.end())
        product =
            std::ranges::find(products, version.contains("MariaDB") ? "mariadb" : "mysql", &Product::name);
    auto dialect = product->dialect(version_number(version));
    dialect.name = product->name;
    return dialect;
}

} // namespace relaylens::replication
