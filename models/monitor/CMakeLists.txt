relaylens_library(monitor USES
  relaylens_analysis
  relaylens_mysql_probe
  relaylens_sql
  nlohmann_json::nlohmann_json
  PkgConfig::secret
)
