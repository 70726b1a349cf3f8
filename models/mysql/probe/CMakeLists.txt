relaylens_library(mysql_probe USES
  relaylens_findings_causes
  relaylens_findings_readiness
  relaylens_log_server
)
