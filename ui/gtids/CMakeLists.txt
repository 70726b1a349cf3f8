relaylens_library(gtids QT USES relaylens_board)
