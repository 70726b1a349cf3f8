relaylens_library(ui_findings QT USES relaylens_items relaylens_trace_why relaylens_ui_state Qt6::DBus)
