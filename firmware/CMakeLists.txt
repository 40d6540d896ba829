# A project of its own, because it has its own toolchain. The top-level build runs it.
cmake_minimum_required(VERSION 3.25)
project(rvdla_firmware LANGUAGES C ASM)

set(RVDLA_GENERATED "" CACHE PATH "The folder that holds the generated spec/ headers")
set(RVDLA_TEST_FIRMWARE "" CACHE PATH "A folder of test programs to build as well")
option(RVDLA_WERROR "Treat compiler warnings as errors" OFF)

set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_EXECUTABLE_SUFFIX .elf)
add_compile_options(-O2 -g -Wall -Wextra $<$<BOOL:${RVDLA_WERROR}>:-Werror>
                    -ffile-prefix-map=${PROJECT_SOURCE_DIR}=firmware)
set(link_script ${PROJECT_SOURCE_DIR}/startup/link.ld)

# The host runs the build that suits the core's ISA. None needs atomics.
foreach(isa rv32i rv32ic rv32im rv32imc)
  add_library(board_${isa} STATIC
    startup/start.S startup/console.c
    drivers/camera.c drivers/dla.c drivers/dma.c drivers/interrupts.c drivers/sccb.c
    kernels/argmax.c kernels/conv2d.c kernels/pool.c
    runtime/network.c runtime/preprocess.c)
  target_include_directories(board_${isa} PUBLIC .)
  target_include_directories(board_${isa} SYSTEM PUBLIC ${RVDLA_GENERATED})
  target_compile_options(board_${isa} PUBLIC -march=${isa} -ffunction-sections -fdata-sections)
  # Only the C library, which comes later, refers to console.c, so _exit is asked for by name.
  target_link_options(board_${isa} PUBLIC -march=${isa} -nostartfiles -T${link_script}
                      LINKER:--no-warn-rwx-segments,--undefined=_exit)
  set_property(TARGET board_${isa} PROPERTY INTERFACE_LINK_DEPENDS ${link_script})

  add_executable(infer-${isa} apps/infer.c)
  target_link_libraries(infer-${isa} board_${isa})
endforeach()

if(RVDLA_TEST_FIRMWARE)
  add_subdirectory(${RVDLA_TEST_FIRMWARE} tests)
endif()
