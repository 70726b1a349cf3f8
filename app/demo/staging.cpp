#include "app/demo/staging.h"

#include "app/demo/replication.h"
#include "models/gtid/gtid_set.h"
#include "models/resources/resources.h"

#include <fmt/format.h>

namespace relaylens::demo {

Cure Staging::cause(Incident incident) {
    switch (incident) {
    case Incident::HugeTransaction: return commit_huge_transaction();
    case Incident::ReplicaLock: return lock_items();
    case Incident::StalledLink: return stall_link();
    case Incident::ErrantWrite: return write_errant_coupon(fmt::format("STAFF-{}", ++coupons_issued_));
    case Incident::DuplicateKey: return collide_on_coupon(fmt::format("SPRING-{}", ++coupons_issued_));
    }
    std::unreachable();
}

Cure Staging::commit_huge_transaction() {
    // Reading committed rows takes no locks on items, so the shop trades on meanwhile.
    topology_.source().query(resources::huge_transaction_sql);
    return {};
}

Cure Staging::lock_items() {
    std::shared_ptr session = topology_.direct_replica().connect();
    session->query("SET wait_timeout = 1000000; BEGIN; SELECT SUM(stock) FROM shop.items FOR SHARE");
    return [session]() mutable { session.reset(); };
}

Cure Staging::stall_link() {
    topology_.link().stall();
    return [this] { topology_.link().heal(); };
}

Cure Staging::write_errant_coupon(const std::string& code) {
    const auto errant =
        write_on_chained_replica(fmt::format("INSERT INTO shop.coupons VALUES ('{}', 50, 'analyst')", code));
    // Removing the row makes the data equal again, and an empty transaction on the source the GTID sets.
    return [this, code, errant] {
        write_on_chained_replica(fmt::format(
            "SET sql_log_bin = 0; DELETE FROM shop.coupons WHERE code = '{}' AND issued_by = 'analyst'",
            code));
        topology_.source().query(fmt::format("SET gtid_next = '{}'; BEGIN; COMMIT", errant));
    };
}

Cure Staging::collide_on_coupon(const std::string& code) {
    const auto remove_coupon = write_errant_coupon(code);
    topology_.source().query(fmt::format("INSERT INTO shop.coupons VALUES ('{}', 10, 'marketing')", code));
    return [this, remove_coupon] {
        // An applier that is only now failing would ignore a request to start.
        stop_replica(topology_.chained_replica(), "SQL_THREAD");
        remove_coupon();
        start_replica(topology_.chained_replica(), "SQL_THREAD");
    };
}

std::string Staging::write_on_chained_replica(std::string_view sql) {
    const std::scoped_lock lock(replica_writes_);
    const auto session = topology_.chained_replica().connect();
    const auto uuid = gtid::Uuid::parse(session->query_value("SELECT @@server_uuid")).value();
    const auto own_gtids = [&] {
        return gtid::GtidSet::parse(session->query_value("SELECT @@global.gtid_executed")).of_server(uuid);
    };
    const auto before = own_gtids();
    const auto protect = [&] { session->query("SET GLOBAL super_read_only = ON"); };
    try {
        session->query(fmt::format("SET GLOBAL super_read_only = OFF; {}", sql));
    } catch (const mysql::ServerError&) {
        protect();
        throw;
    }
    protect();
    return (own_gtids() - before).text();
}

} // namespace relaylens::demo
