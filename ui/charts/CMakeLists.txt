relaylens_library(ui_charts QT USES relaylens_history relaylens_ui_theme Qt6::Charts)
