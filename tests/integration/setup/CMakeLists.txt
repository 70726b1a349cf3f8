relaylens_test(setup USES relaylens_test_support)
target_compile_definitions(setup_test PRIVATE ENVIRONMENT_SCRIPT="${PROJECT_SOURCE_DIR}/tools/environment.sh")
