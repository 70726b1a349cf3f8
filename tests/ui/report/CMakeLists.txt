relaylens_test(export_dialog QT USES
  relaylens_history_support
  relaylens_test_driving
  relaylens_test_support
  relaylens_ui_report
)
