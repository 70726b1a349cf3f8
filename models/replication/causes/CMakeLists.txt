relaylens_library(causes USES relaylens_lag)
