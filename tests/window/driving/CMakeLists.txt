relaylens_library(test_driving QT USES Qt6::Test)
