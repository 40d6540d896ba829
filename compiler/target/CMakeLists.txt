rvdla_library(compiler_target
  PUBLIC rvdla_dla_timing)
