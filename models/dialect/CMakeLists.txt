relaylens_library(dialect USES relaylens_base)
