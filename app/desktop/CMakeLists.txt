relaylens_program(relaylens-gui QT USES relaylens_options relaylens_window)
