rvdla_library(compiler_core
  SOURCES c_backend.cpp
  PUBLIC rvdla_compiler_passes)
