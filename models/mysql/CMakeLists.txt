relaylens_library(mysql USES
  relaylens_binlog
  relaylens_platform_io
  relaylens_topology
  PkgConfig::mysqlclient
  PkgConfig::openssl
)
