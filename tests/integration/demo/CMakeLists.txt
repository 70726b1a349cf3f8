relaylens_test(demo SERVERS USES relaylens_test_support)
add_dependencies(demo_test relaylens)
