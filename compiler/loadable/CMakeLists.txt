rvdla_library(compiler_loadable
  SOURCES file.cpp
  PUBLIC rvdla_compiler_graph
  PRIVATE ZLIB::ZLIB)
