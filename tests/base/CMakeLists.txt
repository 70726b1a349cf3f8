relaylens_test(base USES relaylens_test_support simdutf::simdutf)
