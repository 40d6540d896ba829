# Firmware in C++ with a serial shell, a button and a camera. docs/testing.md runs its tests.
cmake_minimum_required(VERSION 3.25)
project(shell CXX)
find_package(rvdla-sdk REQUIRED)
set(CMAKE_CXX_STANDARD 17)
add_compile_options(-g -Og -Wall -Wextra)

add_executable(shell shell.cpp)
target_link_libraries(shell rvdla::board_rv32imc)
