# Each folder is a library that uses only those before it.
set(layers graph target operators loadable importers passes core dla)
foreach(folder IN LISTS layers)
  add_subdirectory(${folder})
endforeach()

list(TRANSFORM layers PREPEND rvdla_compiler_)
rvdla_umbrella(compiler ${layers})
