rvdla_library(cli
  SOURCES commands.cpp debug_options.cpp file_claims.cpp options.cpp reports.cpp run.cpp
          signals.cpp
  PUBLIC rvdla_explore rvdla_html rvdla_infer rvdla_optimize rvdla_report
         $<INSTALL_INTERFACE:rvdla::tools>
  PRIVATE Boost::program_options)

add_executable(rvdla main.cpp)
target_link_libraries(rvdla PRIVATE rvdla_cli rvdla_warnings)

set(out ${PROJECT_BINARY_DIR}/manual)
add_custom_command(
  OUTPUT ${out}/rvdla.1.gz ${out}/completion.bash ${out}/commands.md
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/manual.py $<TARGET_FILE:rvdla> ${out}
  DEPENDS manual.py rvdla)
add_custom_target(manual ALL DEPENDS ${out}/rvdla.1.gz)
