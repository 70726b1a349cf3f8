relaylens_library(ui_report QT USES relaylens_items relaylens_report_lag relaylens_ui_theme Qt6::Svg)
