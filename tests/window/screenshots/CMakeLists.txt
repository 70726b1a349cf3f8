relaylens_program(take-screenshots QT USES relaylens_test_operator)
set_target_properties(take-screenshots PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
