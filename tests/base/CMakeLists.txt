relaylens_test(base USES relaylens_base simdutf::simdutf)
