relaylens_library(topology USES relaylens_gtid)
