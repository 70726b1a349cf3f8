relaylens_library(ui_theme QT USES relaylens_base Qt6::Svg)
