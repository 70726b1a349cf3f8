relaylens_program(relaylens USES
  relaylens_app_demo
  relaylens_app_options
  relaylens_report_changes
  relaylens_report_lag
  relaylens_report_status
  relaylens_report_summary
  relaylens_trace_why
)
