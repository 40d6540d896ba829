# find_package(rvdla) gives rvdla::cli, rvdla::tlm, rvdla::compiler and the libraries under them.
include(${CMAKE_CURRENT_LIST_DIR}/Dependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/rvdla-targets.cmake)
# The firmware and the RTL, for rvdla::set_installed_folder.
file(REAL_PATH ${CMAKE_CURRENT_LIST_DIR}/../../rvdla RVDLA_HOME)
