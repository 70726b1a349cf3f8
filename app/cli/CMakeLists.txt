relaylens_program(relaylens USES
  relaylens_options
  relaylens_base
  relaylens_status_report
)
