relaylens_library(mysql USES relaylens_base relaylens_gtid PkgConfig::mysqlclient PkgConfig::openssl)
