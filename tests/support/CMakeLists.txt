rvdla_library(test_support
  SOURCES reference.cpp
  PUBLIC rvdla_compiler rvdla_core rvdla_dla)
