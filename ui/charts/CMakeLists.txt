relaylens_library(charts QT USES relaylens_history relaylens_theme Qt6::Charts)
