relaylens_library(platform)
