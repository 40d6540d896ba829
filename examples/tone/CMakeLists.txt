# Firmware that names the notes that the microphone hears. docs/inputs.md runs it.
cmake_minimum_required(VERSION 3.25)
project(tone C)
find_package(rvdla-sdk REQUIRED)
find_program(RVDLA rvdla HINTS ${rvdla-sdk_DIR}/../../bin REQUIRED)
add_compile_options(-g -O2 -Wall -Wextra)

add_custom_command(
  OUTPUT net.loadable tune.wav
  COMMAND python3 ${PROJECT_SOURCE_DIR}/prepare.py ${PROJECT_BINARY_DIR}
  COMMAND ${RVDLA} compile ${PROJECT_SOURCE_DIR}/net.prototxt --weights . -o net.loadable
  DEPENDS net.prototxt prepare.py)
set_source_files_properties(tone.c PROPERTIES OBJECT_DEPENDS ${PROJECT_BINARY_DIR}/net.loadable)

add_executable(tone tone.c)
target_link_libraries(tone rvdla::board_rv32imc)
