relaylens_library(ui_events QT USES
  relaylens_items
  relaylens_log_cache
  relaylens_monitor
  relaylens_report_extract
  relaylens_ui_theme
)
