#pragma once

#include "app/demo/sandbox.h"
#include "models/items/transaction_list_model.h"
#include "tests/events/events_driver.h"
#include "ui/theme/text.h"

#include <QTest>

namespace relaylens::test {

/// Each test starts with a new binlog file, an empty table shop.orders and a new window.
class EventsTest : public QObject {
    Q_OBJECT

public:
    explicit EventsTest(demo::Flavour flavour);

private Q_SLOTS:
    void init();
    void cleanup();

    // stream_test.cpp
    void shows_a_committed_row_with_its_names_and_bytes();
    void pausing_and_stopping_lose_nothing();
    void the_capture_is_a_private_binlog_and_can_be_erased();
    void a_small_quota_drops_the_oldest();
    void marks_a_gap_and_fetches_it_on_request();
    void keeps_its_order_when_another_window_fetches();
    void tells_of_a_reset_and_names_the_columns_after_it();
    void the_quota_is_set_and_all_is_erased_from_the_cache_menu();
    void asks_the_server_for_a_table_once();
    void goes_to_transactions_that_are_not_cached();
    void names_what_keeps_a_stream_from_starting();

    // inspect_test.cpp
    void shows_before_and_after();
    void brings_a_change_into_sight();
    void pages_a_value_without_an_empty_page();
    void keeps_the_selection_in_sight_when_the_list_shrinks();
    void shows_statements_and_ddl();
    void opens_a_huge_transaction_in_ranges();
    void opens_compressed_transactions();
    void lists_files_as_the_server_does();
    void handles_files_that_grow_shrink_and_vanish();
    void follows_the_relay_logs_of_a_server_without_gtids();

    // search_test.cpp
    void filters_sorts_and_narrows_in_time();
    void reads_a_filter_s_time_in_the_zone_shown();
    void follows_a_row_through_changes_of_its_key();
    void leaves_other_holders_of_a_key_out_of_a_history();
    void helps_with_filters_and_saves_only_harmless_ones();
    void notes_the_replica_that_a_transaction_held_up();
    void activity_leads_to_unsafe_statements();
    void copies_sql_that_undoes_a_row_and_exports_a_selection();
    void asks_before_an_undo_would_lose_later_changes();
    void activity_leads_to_its_transactions();

private:
    using Column = items::TransactionListModel::Column;

    void run(const std::string& sql) const { connection_->query(sql); }
    QString ask(const std::string& sql) const { return theme::qt(connection_->query_value(sql)); }
    /// Of the transaction last committed by `run`.
    QString last_gtid() const;
    /// Streams, and waits until that many transactions are listed.
    void stream(int transactions) const;
    bool mariadb() const { return server_.flavour() == demo::Flavour::Mariadb; }
    /// The names of rows events differ.
    QString rows_event(const char* name) const;

    demo::Sandbox sandbox_;
    demo::Server& server_;
    std::unique_ptr<mysql::Connection> connection_;
    std::unique_ptr<EventsDriver> ui_;
};

} // namespace relaylens::test

#define TRY_CONTAINS(text, part)                                                                             \
    QTRY_VERIFY2((text).contains(part), qPrintable(QStringLiteral("got: ") + (text)))
