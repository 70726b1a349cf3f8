relaylens_library(binlog USES
  relaylens_gtid
  simdutf::simdutf
  ${iconv_library}
  PkgConfig::deflate
  PkgConfig::zstd
)
