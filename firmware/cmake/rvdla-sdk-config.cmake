# find_package(rvdla-sdk) gives rvdla::board_rv32i, _rv32ic, _rv32im and _rv32imc, rvdla::tasks,
# rvdla::plugins, rvdla::venus and rvdla::classifier. RVDLA_INFER_SOURCE is the program behind
# `rvdla infer`, to build on or copy.
include(${CMAKE_CURRENT_LIST_DIR}/rvdla-sdk-targets.cmake)
cmake_path(SET RVDLA_INFER_SOURCE NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../apps/infer.c)
set(CMAKE_EXECUTABLE_SUFFIX .elf)

# rvdla_replace_kernels(TARGET name...)
#
# Has the runtime call the target's RVDLA_REPLACEMENT(name) in place of each rvdla_krn_name.
function(rvdla_replace_kernels target)
  foreach(name IN LISTS ARGN)
    target_link_options(${target} PRIVATE LINKER:--wrap=rvdla_krn_${name})
  endforeach()
endfunction()
