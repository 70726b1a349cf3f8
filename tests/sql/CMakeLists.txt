relaylens_test(sql USES relaylens_sql)
