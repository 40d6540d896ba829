rvdla_library(record
  SOURCES capture.cpp core_share.cpp ending.cpp structure.cpp throughput.cpp
  PUBLIC rvdla_compiler_loadable rvdla_formats rvdla_settings)
