relaylens_library(log_files USES relaylens_log relaylens_platform_io PkgConfig::zlib PkgConfig::lzma)
