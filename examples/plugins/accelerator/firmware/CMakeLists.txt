cmake_minimum_required(VERSION 3.25)
project(pool_firmware C)
find_package(rvdla-sdk REQUIRED)
add_compile_options(-O2 -g -Wall -Wextra)

# rvdla's own inference program, with the driver.
add_executable(infer ${RVDLA_INFER_SOURCE} driver.c)
target_link_libraries(infer rvdla::plugins rvdla::board_rv32imc)

add_executable(contention contention.c)
target_link_libraries(contention rvdla::board_rv32imc)
