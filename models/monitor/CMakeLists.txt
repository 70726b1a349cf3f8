relaylens_library(monitor USES
  relaylens_analysis
  relaylens_mysql_probe
  relaylens_capture
  relaylens_mysql
  nlohmann_json::nlohmann_json
  PkgConfig::secret
)
