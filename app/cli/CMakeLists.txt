relaylens_program(relaylens USES
  relaylens_options
  relaylens_base
)
