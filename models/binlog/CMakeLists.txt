relaylens_library(binlog USES relaylens_base relaylens_gtid simdutf::simdutf PkgConfig::deflate PkgConfig::zstd)
