relaylens_test(monitor SERVERS SHARDS 3 USES relaylens_test_monitoring nlohmann_json::nlohmann_json)
