relaylens_library(trace_why USES
  relaylens_monitor
  relaylens_recovery_drift
  relaylens_report_words
  relaylens_trace_excerpt
  relaylens_trace_reach
)
