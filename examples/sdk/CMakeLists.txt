# A firmware project of your own. Copy this folder anywhere; docs/sdk.md builds and debugs it.
cmake_minimum_required(VERSION 3.25)
project(layer C)
find_package(rvdla-sdk REQUIRED)
add_compile_options(-g -Og -Wall -Wextra)

add_executable(layer layer.c)
target_link_libraries(layer rvdla::board_rv32imc)

# For `rvdla infer --firmware`.
add_executable(infer ${RVDLA_INFER_SOURCE})
target_link_libraries(infer rvdla::board_rv32imc)
