relaylens_library(ui_theme QT USES relaylens_base relaylens_resources Qt6::Svg)
