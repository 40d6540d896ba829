# rvdla_library(NAME [SOURCES file...] [HEADERS file...] [PUBLIC target...] [PRIVATE target...])
#
# Makes the current folder the library rvdla_NAME. Code includes headers by their path from the top
# of the tree, but the top is on no include path: each library exports a view that holds only its
# own folder. Including a header of a library that is not linked therefore fails to compile.
# If the folder has other libraries below it, list its own HEADERS, and the view holds only those.
function(rvdla_library name)
  cmake_parse_arguments(arg "" "" "SOURCES;HEADERS;PUBLIC;PRIVATE" ${ARGN})
  set(view ${PROJECT_BINARY_DIR}/views/${name})
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  set(visible ${folder})
  if(arg_HEADERS)
    list(TRANSFORM arg_HEADERS PREPEND ${folder}/ OUTPUT_VARIABLE visible)
  endif()
  # An earlier configuration may have shown more. This removes links, and does not follow them.
  file(REMOVE_RECURSE ${view})
  foreach(path IN LISTS visible)
    cmake_path(GET path PARENT_PATH parent)
    file(MAKE_DIRECTORY ${view}/${parent})
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${path} ${view}/${path} SYMBOLIC)
  endforeach()

  if(arg_SOURCES)
    add_library(rvdla_${name} STATIC ${arg_SOURCES})
    target_include_directories(rvdla_${name} PUBLIC $<BUILD_INTERFACE:${view}>)
    target_link_libraries(rvdla_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE}
                          $<BUILD_INTERFACE:rvdla_warnings>)
  else()
    add_library(rvdla_${name} INTERFACE)
    target_include_directories(rvdla_${name} INTERFACE $<BUILD_INTERFACE:${view}>)
    target_link_libraries(rvdla_${name} INTERFACE ${arg_PUBLIC})
  endif()
  if(NOT folder MATCHES "^tests")
    rvdla_export(${name})
  endif()
endfunction()

# rvdla_umbrella(NAME target...)
#
# Makes rvdla::NAME stand for all those libraries in the installed package. In this build it is
# empty, so that our own code has to name the layers that it uses.
function(rvdla_umbrella name)
  add_library(rvdla_${name} INTERFACE)
  foreach(library IN LISTS ARGN)
    get_target_property(exported ${library} EXPORT_NAME)
    target_link_libraries(rvdla_${name} INTERFACE $<INSTALL_INTERFACE:rvdla::${exported}>)
  endforeach()
  rvdla_export(${name})
endfunction()

# Makes it rvdla::NAME, here and in the installed package.
function(rvdla_export name)
  add_library(rvdla::${name} ALIAS rvdla_${name})
  set_target_properties(rvdla_${name} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS rvdla_${name} EXPORT rvdla DESTINATION lib/rvdla/lib
          INCLUDES DESTINATION include/rvdla lib/rvdla/generated)
endfunction()

# Makes a list of text files one C++ string literal, to be included as `header`.
function(rvdla_embed files header)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  set(text "")
  foreach(file IN LISTS files)
    file(READ ${file} part)
    string(APPEND text "${part}")
  endforeach()
  file(CONFIGURE OUTPUT ${RVDLA_GENERATED}/${header} CONTENT "R\"text(@text@)text\"\n" @ONLY)
endfunction()
