relaylens_library(findings QT USES relaylens_board Qt6::DBus)
