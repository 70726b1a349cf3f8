relaylens_library(ui_gtids QT USES relaylens_ui_state)
