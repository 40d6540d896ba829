rvdla_library(optimize
  SOURCES advisor.cpp axes.cpp candidates.cpp changes.cpp chip.cpp chip_space.cpp chip_summary.cpp
          design.cpp estimator.cpp evolution.cpp optimize.cpp proposals.cpp
  PUBLIC rvdla_compiler_dla rvdla_compiler_importers rvdla_explore rvdla_infer)
