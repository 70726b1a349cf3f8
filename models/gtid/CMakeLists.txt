relaylens_library(gtid USES relaylens_base)
