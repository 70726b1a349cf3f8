relaylens_library(theme QT USES relaylens_base Qt6::Svg)
