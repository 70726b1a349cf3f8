relaylens_library(base USES relaylens_platform simdutf::simdutf)
target_link_libraries(relaylens_base PRIVATE spdlog::spdlog utf8proc::utf8proc)
