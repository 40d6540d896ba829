rvdla_library(tools
  SOURCES crosscheck/crosscheck.cpp
          formats/array.cpp formats/elf.cpp formats/gzip.cpp formats/idx.cpp formats/netpbm.cpp formats/npy.cpp
          formats/picture_file.cpp
          host/ending.cpp host/guest_files.cpp host/progress.cpp host/semihosting.cpp
          host/simulation.cpp host/timeline.cpp
          infer/inference.cpp infer/inputs.cpp infer/memory_plan.cpp infer/network_source.cpp
          report/json.cpp report/summary.cpp
          settings/fields.cpp settings/profiles.cpp settings/rtl.cpp settings/settings.cpp
  PUBLIC rvdla_compiler rvdla_support rvdla_tlm
  PRIVATE Boost::json PkgConfig::libelf PkgConfig::stb rvdla_schemas ZLIB::ZLIB)

add_executable(rvdla cli/commands.cpp cli/main.cpp cli/options.cpp)
target_link_libraries(rvdla PRIVATE Boost::program_options rvdla_tools rvdla_warnings)
target_compile_definitions(rvdla PRIVATE RVDLA_VERSION="${PROJECT_VERSION}")
