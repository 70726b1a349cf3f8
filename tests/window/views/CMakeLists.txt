relaylens_test(views QT USES
  relaylens_test_driving
  relaylens_ui_gtids
  relaylens_ui_overview
  relaylens_ui_readiness
  relaylens_ui_trace
)
