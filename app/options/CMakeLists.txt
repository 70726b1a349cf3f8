relaylens_library(app_options USES relaylens_monitor CLI11::CLI11)
# CLI11 is compiled once, in cli11.cpp, and not again for every command.
target_compile_definitions(relaylens_app_options PUBLIC CLI11_COMPILE)
