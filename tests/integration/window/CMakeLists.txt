relaylens_test(window QT SERVERS USES
  relaylens_history_support
  relaylens_test_operator
  relaylens_test_support
)
add_dependencies(window_test relaylens relaylens-gui)
