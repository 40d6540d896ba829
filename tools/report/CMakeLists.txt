rvdla_library(report
  SOURCES analysis.cpp comparison.cpp document.cpp estimates.cpp exports.cpp json.cpp summary.cpp
  PUBLIC Boost::json rvdla_record
  PRIVATE PkgConfig::nettle)
target_compile_definitions(rvdla_report PUBLIC RVDLA_VERSION="${PROJECT_VERSION}")
