relaylens_library(report_ui QT USES relaylens_theme relaylens_lag_report Qt6::Svg)
