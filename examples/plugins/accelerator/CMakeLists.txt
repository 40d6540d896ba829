# The C++ model, as a library that rvdla loads.
cmake_minimum_required(VERSION 3.25)
project(pool CXX)
if(NOT TARGET rvdla::plugin)
  find_package(rvdla REQUIRED)
endif()

add_library(pool MODULE pool.cpp)
# Debian's SystemC links only with C++17.
set_target_properties(pool PROPERTIES CXX_STANDARD 17)
target_compile_options(pool PRIVATE -O1)
target_link_libraries(pool PRIVATE rvdla::plugin)
