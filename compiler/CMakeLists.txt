rvdla_library(compiler
  SOURCES compile.cpp loadable_file.cpp pass_manager.cpp
          backend/command_writer.cpp backend/slices.cpp backend/tiling_search.cpp
          importers/fpgaconvnet.cpp importers/weights.cpp
          passes/allocate.cpp passes/emit.cpp passes/schedule.cpp passes/select.cpp
  PUBLIC rvdla_dla_timing rvdla_support
  PRIVATE rvdla_schemas ZLIB::ZLIB)
