# The package goes to python/ in the build folder. It finds the command from there, so it is copied.
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} rvdla/*.py rvdla/py.typed)
foreach(file IN LISTS files)
  configure_file(${file} ${file} COPYONLY)
endforeach()

# From this, pytest learns of the fixture.
set(metadata rvdla-${PROJECT_VERSION}.dist-info)
file(CONFIGURE OUTPUT ${metadata}/METADATA
     CONTENT "Metadata-Version: 2.1\nName: rvdla\nVersion: ${PROJECT_VERSION}\nRequires-Dist: numpy\n")
file(CONFIGURE OUTPUT ${metadata}/entry_points.txt
     CONTENT "[pytest11]\nrvdla.pytest_plugin = rvdla.pytest_plugin\n")

# Under /usr, the links put it where Debian's Python looks.
foreach(folder rvdla ${metadata})
  install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${folder} DESTINATION lib/rvdla/python
          PATTERN __pycache__ EXCLUDE)
  set(link ${PROJECT_BINARY_DIR}/python_links/${folder})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/python_links)
  file(CREATE_LINK ../../rvdla/python/${folder} ${link} SYMBOLIC)
  install(FILES ${link} DESTINATION lib/python3/dist-packages)
endforeach()
