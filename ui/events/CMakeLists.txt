relaylens_library(events QT USES relaylens_items relaylens_theme)
