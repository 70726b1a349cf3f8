relaylens_program(relaylens USES
  relaylens_options
  relaylens_base
  relaylens_change_writers
  relaylens_demo
  relaylens_inquiry
  relaylens_sql_script
  relaylens_status_report
  relaylens_summary_report
  relaylens_lag_report
)
