relaylens_library(charts QT USES relaylens_theme Qt6::Charts)
