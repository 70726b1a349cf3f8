relaylens_library(sql USES relaylens_base)
target_link_libraries(relaylens_sql PRIVATE utf8proc::utf8proc)
