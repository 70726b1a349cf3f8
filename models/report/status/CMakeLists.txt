relaylens_library(report_status USES
  relaylens_findings_readiness
  relaylens_report_words
  relaylens_trace
  nlohmann_json::nlohmann_json
)
