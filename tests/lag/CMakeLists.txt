relaylens_test(lag USES relaylens_lag)
