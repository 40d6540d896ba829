rvdla_library(dla_timing
  SOURCES equations.cpp
  PUBLIC rvdla_memory_timing)
