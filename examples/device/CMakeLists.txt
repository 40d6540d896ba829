# rvdla with a device of your own. Copy this folder anywhere; docs/extending.md builds it.
cmake_minimum_required(VERSION 3.25)
project(rvdla_with_crc CXX)
if(NOT TARGET rvdla::cli)
  find_package(rvdla REQUIRED)
endif()

add_executable(rvdla_with_crc crc_unit.cpp)
# Debian's SystemC links only with C++17.
set_target_properties(rvdla_with_crc PROPERTIES CXX_STANDARD 17)
target_compile_definitions(rvdla_with_crc PRIVATE RVDLA_HOME="${RVDLA_HOME}")
target_link_libraries(rvdla_with_crc PRIVATE rvdla::cli PkgConfig::systemc)
