rvdla_library(optimize
  SOURCES design.cpp optimize.cpp proposals.cpp
  PUBLIC rvdla_compiler_dla rvdla_compiler_importers rvdla_infer
  PRIVATE rvdla_report)
