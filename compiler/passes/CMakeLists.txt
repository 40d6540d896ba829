rvdla_library(compiler_passes
  SOURCES allocate.cpp backend.cpp fold.cpp formats.cpp fuse.cpp lrn.cpp order.cpp pass_manager.cpp
          quantise.cpp
  PUBLIC rvdla_compiler_operators rvdla_compiler_target)
