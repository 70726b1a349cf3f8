relaylens_program(relaylens USES
  CLI11::CLI11
  relaylens_base
)
# CLI11 is compiled once, in cli11.cpp, and not again for every command.
target_compile_definitions(relaylens PRIVATE CLI11_COMPILE)
