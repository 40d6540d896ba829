# From the bottom up. Each folder is a library, and its CMakeLists.txt names those that it may use.
set(layers formats settings record debug host report html serve infer explore optimize)
foreach(layer IN LISTS layers)
  add_subdirectory(${layer})
endforeach()
list(TRANSFORM layers PREPEND rvdla_)
rvdla_umbrella(tools ${layers} rvdla_compiler)

add_subdirectory(cli)
