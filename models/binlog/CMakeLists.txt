relaylens_library(binlog USES
  relaylens_gtid
  relaylens_sql
  simdutf::simdutf
  ${iconv_library}
  PkgConfig::deflate
  PkgConfig::zstd
)
