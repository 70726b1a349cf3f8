relaylens_test(connections SERVERS USES relaylens_test_support relaylens_monitor ${CMAKE_DL_LIBS})
add_dependencies(connections_test relaylens)
