relaylens_test(stream SERVERS USES
  relaylens_log_browse
  relaylens_schema
  relaylens_test_support
  nlohmann_json::nlohmann_json
)
add_dependencies(stream_test relaylens)
