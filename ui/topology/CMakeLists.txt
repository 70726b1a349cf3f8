relaylens_library(ui_topology QT USES relaylens_ui_state)
