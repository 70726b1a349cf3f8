relaylens_library(lag USES relaylens_topology)
