cmake_minimum_required(VERSION 3.25)
project(rvdla VERSION 0.1.0 LANGUAGES C CXX)

option(RVDLA_TESTS "Build the tests and benchmarks" OFF)
option(RVDLA_WERROR "Treat compiler warnings as errors" OFF)
set(RVDLA_SANITIZE "" CACHE STRING "The value of -fsanitize for host code")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
# Debian's libsystemc links only with code that is compiled as C++17.
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(RVDLA_GENERATED ${PROJECT_BINARY_DIR}/generated)
set(RVDLA_HOME ${PROJECT_BINARY_DIR})

include(cmake/Dependencies.cmake)
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
find_program(FLATC flatc REQUIRED)

if(RVDLA_SANITIZE)
  add_compile_options(-O1 -g1 -fsanitize=${RVDLA_SANITIZE} -fno-sanitize-recover=all
                      -D_GLIBCXX_ASSERTIONS)
  # Clang would link SystemC, which wants sc_main, even into programs that use none of it.
  add_link_options(-fsanitize=${RVDLA_SANITIZE} LINKER:--as-needed)
endif()

add_library(rvdla_warnings INTERFACE)
target_compile_options(rvdla_warnings INTERFACE -Wall -Wextra $<$<BOOL:${RVDLA_WERROR}>:-Werror>)

include(cmake/RvdlaLibrary.cmake)
add_subdirectory(spec)
add_subdirectory(support)
add_subdirectory(models)
add_subdirectory(rtl)
add_subdirectory(tlm)
add_subdirectory(compiler)
add_subdirectory(tools)
add_subdirectory(python)
add_subdirectory(examples/backend)
add_subdirectory(examples/device)
# What `rvdla new` copies.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/examples/plugins ${PROJECT_BINARY_DIR}/projects SYMBOLIC)

include(ExternalProject)
ExternalProject_Add(firmware
  SOURCE_DIR ${PROJECT_SOURCE_DIR}/firmware
  BINARY_DIR ${PROJECT_BINARY_DIR}/firmware
  CMAKE_ARGS --toolchain ${PROJECT_SOURCE_DIR}/firmware/toolchain.cmake
             -DCMAKE_BUILD_TYPE=${CMAKE_BUILD_TYPE} -DCMAKE_INSTALL_MESSAGE=NEVER
             -DRVDLA_GENERATED=${RVDLA_GENERATED} -DRVDLA_WERROR=${RVDLA_WERROR}
             -DRVDLA_TEST_FIRMWARE=$<$<BOOL:${RVDLA_TESTS}>:${PROJECT_SOURCE_DIR}/tests/firmware>
  BUILD_ALWAYS ON
  # So that a project can be built against the SDK before rvdla is installed.
  INSTALL_COMMAND ${CMAKE_COMMAND} --install . --prefix ${PROJECT_BINARY_DIR}/firmware/installed
  DEPENDS spec_headers)
file(CREATE_LINK firmware/installed/lib/rvdla/sdk ${PROJECT_BINARY_DIR}/sdk SYMBOLIC)

include(cmake/Install.cmake)
include(cmake/Package.cmake)

if(RVDLA_TESTS)
  add_subdirectory(tests)
endif()
