relaylens_library(ui_theme QT USES relaylens_items Qt6::Svg)
