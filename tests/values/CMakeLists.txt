relaylens_test(values USES relaylens_binlog)
