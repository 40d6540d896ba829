add_subdirectory(timing)
rvdla_library(memory
  SOURCES arbiter.cpp dma_engine.cpp
  PUBLIC rvdla_memory_timing)
