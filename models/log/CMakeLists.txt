relaylens_library(log USES relaylens_binlog)
