rvdla_library(core
  SOURCES bus_fetcher.cpp code_cache.cpp compressed.cpp context.cpp core.cpp csr.cpp data_access.cpp
          decoder.cpp disassembler.cpp fetch_queue.cpp fixed_timing.cpp instruction_cache.cpp
          interpreter.cpp isa.cpp pipeline.cpp pmp.cpp poll_skipper.cpp privileged.cpp step.cpp
          transition_table.cpp
  PUBLIC rvdla_spec rvdla_memory
  PRIVATE fmt::fmt)

if(TARGET asmjit::asmjit)
  target_sources(rvdla_core PRIVATE x86/accesses.cpp x86/arithmetic.cpp x86/cache_checks.cpp
                                    x86/charger.cpp x86/code_buffer.cpp x86/emitter.cpp
                                    x86/region.cpp x86/registers.cpp x86/translator.cpp)
  target_link_libraries(rvdla_core PRIVATE asmjit::asmjit)
else()
  target_sources(rvdla_core PRIVATE no_translator.cpp)
endif()

# GCC would merge the interpreter's jumps from handler to handler back into one.
set_source_files_properties(interpreter.cpp PROPERTIES
  COMPILE_OPTIONS "$<$<CXX_COMPILER_ID:GNU>:-fno-crossjumping;-fno-gcse>")
