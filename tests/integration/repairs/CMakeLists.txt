relaylens_test(repairs SERVERS SHARDS 2 USES relaylens_test_repairs)
add_dependencies(repairs_test relaylens)
