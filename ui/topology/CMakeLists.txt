relaylens_library(topology QT USES relaylens_board)
