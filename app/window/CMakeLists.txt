relaylens_library(app_window QT USES
  relaylens_app_demo
  relaylens_history_stream
  relaylens_ui_connect
  relaylens_ui_diagnostics
  relaylens_ui_events
  relaylens_ui_gtids
  relaylens_ui_overview
  relaylens_ui_readiness
  relaylens_ui_report
  relaylens_ui_trace
)
