relaylens_program(history_bench QT USES
  relaylens_history_support
  relaylens_test_operator
  relaylens_test_support
)
set_target_properties(history_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
