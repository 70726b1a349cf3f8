relaylens_program(undo_bench USES relaylens_undo_trials)
set_target_properties(undo_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
