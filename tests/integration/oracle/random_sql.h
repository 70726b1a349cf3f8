#pragma once

#include "app/demo/installation.h"

#include <functional>
#include <random>

namespace relaylens::test {

/// Tables of random columns, and random changes to them. The same seed gives the same SQL.
class RandomSql {
public:
    RandomSql(unsigned seed, demo::Flavour flavour) : random_(seed), flavour_(flavour) {}

    /// Creates tables, with and without a key, and fills them.
    std::string create_tables();
    /// Session settings that change how rows are logged, though not how much of them.
    std::string logging_settings();
    /// Inserts, updates and deletes, in transactions.
    std::string changes();

private:
    using MakeValue = std::function<std::string()>;

    struct Column {
        std::string type;
        MakeValue value;
        std::string name;
        bool nullable = true;
    };

    struct Table {
        std::string name;
        bool keyed = false;
        std::vector<Column> columns;
        unsigned next_id = 1;
    };

    std::size_t below(std::size_t limit) { return random_() % limit; }
    std::string one_of(std::initializer_list<std::string> choices) {
        return std::data(choices)[below(choices.size())];
    }

    Column any_column();
    Column integer_column();
    Column decimal_column();
    Column temporal_column();
    Column string_column();
    Column labelled_column();
    Column product_specific_column();

    std::string digits(std::size_t count);
    std::string bytes(std::size_t most);
    std::string text(std::size_t most);
    std::string floating(int max_exponent);
    std::string date();
    std::string clock(std::size_t hours);
    std::string geometry();
    std::string json(int depth);
    std::string json_edit(const std::string& column);

    std::string value_for(const Column& column);
    std::string insert(Table& table);
    std::string update(const Table& table);

    std::mt19937_64 random_;
    demo::Flavour flavour_;
    std::vector<Table> tables_;
};

} // namespace relaylens::test
