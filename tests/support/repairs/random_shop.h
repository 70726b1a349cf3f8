#pragma once

#include <random>
#include <string>
#include <vector>

namespace relaylens::test {

/// A random table `t`, with a parent `p`, a child `c` and a log `audit`, and random statements on them.
/// Values come from small sets, so that they often collide, and a server may refuse a statement.
class RandomShop {
public:
    explicit RandomShop(unsigned seed) : random_(seed) {}

    bool chance(int percent) { return below(100) < percent; }
    int below(int limit) { return static_cast<int>(random_() % limit); }
    std::string pick(const std::vector<std::string>& choices);

    /// Creates and fills the tables.
    std::string schema();
    std::string write();
    std::string ddl();

    struct Collision {
        std::string on_replica;
        std::string on_source;
    };
    /// A drift, and a write that it will most likely stop.
    Collision collision();

private:
    struct Payload {
        std::string name;
        std::vector<std::string> values;
    };

    std::string id(int number) const;
    std::string row(int number, int email, int parent);
    std::string insert(const std::string& rows) const;
    std::string rule();

    std::mt19937 random_;
    bool text_ids_ = false;
    bool keyed_ = true;
    bool unique_email_ = false;
    std::vector<Payload> payloads_;
};

} // namespace relaylens::test
