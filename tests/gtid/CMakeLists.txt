relaylens_test(gtid USES relaylens_gtid)
