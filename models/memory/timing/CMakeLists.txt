rvdla_library(memory_timing PUBLIC rvdla_spec)
