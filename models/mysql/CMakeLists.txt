relaylens_library(mysql USES relaylens_binlog relaylens_dialect PkgConfig::mysqlclient PkgConfig::openssl)
