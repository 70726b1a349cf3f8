relaylens_library(ui_charts QT USES relaylens_drawing relaylens_ui_theme Qt6::Charts)
