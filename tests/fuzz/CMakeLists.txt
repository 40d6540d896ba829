rvdla_library(fuzz_targets
  SOURCES entry.cpp files.cpp gdb.cpp hardware.cpp networks.cpp
  PUBLIC rvdla_compiler_importers rvdla_explore rvdla_html rvdla_infer rvdla_test_support)

add_executable(fuzz_replay replay.cpp)
target_link_libraries(fuzz_replay PRIVATE rvdla_fuzz_targets rvdla_warnings)

if(RVDLA_SANITIZE MATCHES fuzzer)
  add_executable(fuzz entry.cpp)
  target_link_libraries(fuzz PRIVATE rvdla_fuzz_targets -fsanitize=fuzzer)
endif()
