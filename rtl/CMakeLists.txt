# rvdla Verilates these at run time, from a copy beside it.
set(out ${PROJECT_BINARY_DIR}/rtl)
file(GLOB_RECURSE sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.sv *.svh)
file(GLOB_RECURSE copies RELATIVE ${out} ${out}/*/*.sv)
list(REMOVE_ITEM copies ${sources})
foreach(stale IN LISTS copies)
  file(REMOVE ${out}/${stale})
endforeach()
foreach(source IN LISTS sources)
  configure_file(${source} ${out}/${source} COPYONLY)
endforeach()

set(spec ${PROJECT_SOURCE_DIR}/spec)
add_custom_command(
  OUTPUT ${out}/rvdla_spec.sv
  COMMAND Python3::Interpreter ${spec}/generate.py ${spec}/registers.toml ${spec}/commands.toml
          ${out}/rvdla_spec.sv
  DEPENDS ${spec}/generate.py ${spec}/registers.toml ${spec}/commands.toml)
add_custom_target(rtl_package ALL DEPENDS ${out}/rvdla_spec.sv)
