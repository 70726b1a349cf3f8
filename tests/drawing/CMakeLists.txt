relaylens_test(drawing USES relaylens_drawing)
