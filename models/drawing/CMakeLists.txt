relaylens_library(x)
