relaylens_library(options USES CLI11::CLI11 relaylens_monitor)
# CLI11 is compiled once, in cli11.cpp, and not again for every command.
target_compile_definitions(relaylens_options PUBLIC CLI11_COMPILE)
