relaylens_library(monitor USES
  relaylens_analysis
  relaylens_mysql_probe
  nlohmann_json::nlohmann_json
  PkgConfig::secret
)
