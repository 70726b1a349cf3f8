relaylens_library(ui_findings QT USES relaylens_items relaylens_trace_inquiry relaylens_ui_state Qt6::DBus)
