relaylens_library(sql USES relaylens_base)
