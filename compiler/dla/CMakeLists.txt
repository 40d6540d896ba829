rvdla_library(compiler_dla
  SOURCES claims.cpp command_writer.cpp emit.cpp loadable_backend.cpp network_estimate.cpp
          problems.cpp schedule.cpp select.cpp sizing.cpp slices.cpp stage_estimator.cpp
          tiling_search.cpp weight_packing.cpp
  PUBLIC rvdla_compiler_loadable rvdla_compiler_passes)
