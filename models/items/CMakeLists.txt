relaylens_library(items QT USES relaylens_capture)
