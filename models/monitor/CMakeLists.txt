relaylens_library(monitor USES
  relaylens_analysis
  relaylens_mysql_probe
  relaylens_platform_keyring
  nlohmann_json::nlohmann_json
)
