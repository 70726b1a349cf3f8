relaylens_program(browser_bench QT USES relaylens_app_window Qt6::Test)
set_target_properties(browser_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
