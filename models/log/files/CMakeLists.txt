relaylens_library(log_files USES relaylens_log PkgConfig::zlib PkgConfig::lzma)
