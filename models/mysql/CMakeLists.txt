relaylens_library(mysql USES relaylens_binlog relaylens_topology PkgConfig::mysqlclient PkgConfig::openssl)
