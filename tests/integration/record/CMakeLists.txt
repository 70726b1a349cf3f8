relaylens_test(record SERVERS USES
  relaylens_history_stream
  relaylens_history_support
  relaylens_log_cache
  relaylens_test_support
  nlohmann_json::nlohmann_json
)
add_dependencies(record_test relaylens)
