cmake_minimum_required(VERSION 3.25)
project(mac_firmware C)
find_package(rvdla-sdk REQUIRED)
add_compile_options(-O2 -g -Wall -Wextra)

# rvdla's own inference program, with one kernel replaced.
add_executable(infer ${RVDLA_INFER_SOURCE} convolution.c)
target_link_libraries(infer rvdla::board_rv32imc)
rvdla_replace_kernels(infer group_conv2d_nhwc_fx16)
