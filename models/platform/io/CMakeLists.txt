relaylens_library(platform_io USES relaylens_base)
target_link_libraries(relaylens_platform_io PRIVATE reproc++)
