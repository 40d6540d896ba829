rvdla_library(compiler_operators
  SOURCES evaluate.cpp kernel_calls.cpp
  PUBLIC rvdla_compiler_graph)
set_source_files_properties(evaluate.cpp PROPERTIES COMPILE_OPTIONS -O3)
