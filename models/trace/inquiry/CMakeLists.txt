relaylens_library(trace_inquiry USES
  relaylens_log_browse
  relaylens_monitor
  relaylens_recovery_drift
  relaylens_report_words
  relaylens_trace
)
