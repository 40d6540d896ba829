rvdla_library(compiler_graph
  SOURCES format.cpp graph.cpp kernel_table.cpp
  PUBLIC rvdla_dla_timing rvdla_support)
set_source_files_properties(format.cpp PROPERTIES COMPILE_OPTIONS -O3)
