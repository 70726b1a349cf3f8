relaylens_test(connections SERVERS USES relaylens_history relaylens_test_monitoring ${CMAKE_DL_LIBS})
add_dependencies(connections_test relaylens)
