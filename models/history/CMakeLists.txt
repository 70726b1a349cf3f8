relaylens_library(history USES
  relaylens_platform_io
  relaylens_report_words
  relaylens_sql
  SQLiteCpp
  nlohmann_json::nlohmann_json
)
