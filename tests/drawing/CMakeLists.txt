relaylens_test(drawing)
