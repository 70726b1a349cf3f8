relaylens_library(test_driving QT USES relaylens_theme Qt6::Test)
