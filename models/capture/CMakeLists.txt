relaylens_library(capture USES relaylens_binlog relaylens_mysql PkgConfig::zlib PkgConfig::lzma)
