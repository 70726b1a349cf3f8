relaylens_test(oracle SERVERS USES relaylens_test_support nlohmann_json::nlohmann_json)
target_compile_definitions(oracle_test PRIVATE RELAYLENS_CASES="${CMAKE_CURRENT_SOURCE_DIR}/cases")
add_dependencies(oracle_test relaylens)
