rvdla_library(test_support
  SOURCES reference.cpp
  PUBLIC rvdla_compiler_dla rvdla_core rvdla_dla)
