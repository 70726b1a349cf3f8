relaylens_library(fuzz_targets USES
  relaylens_recovery
  relaylens_report_changes
  relaylens_test_logs
  nlohmann_json::nlohmann_json
)
