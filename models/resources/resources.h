#pragma once

#include <string_view>

// The text of the files in resources/, which the build compiles in. Each is named after its file.
namespace relaylens::resources {

extern const std::string_view relaylens_svg;

extern const std::string_view report_css;
extern const std::string_view window_qss;

// These have no comments, which the demo's binlogs would show.
extern const std::string_view archive_orders_sql;
extern const std::string_view create_shop_sql;
extern const std::string_view huge_transaction_sql;
extern const std::string_view rebuild_bestsellers_sql;

} // namespace relaylens::resources
