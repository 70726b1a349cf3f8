relaylens_test(decoder_servers SERVERS USES
  relaylens_report_changes
  relaylens_test_logs
  relaylens_test_support
  nlohmann_json::nlohmann_json
)
