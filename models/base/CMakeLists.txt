relaylens_library(base USES simdutf::simdutf)
