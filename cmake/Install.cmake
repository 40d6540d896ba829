# lib/rvdla is laid out like the build folder, because the command finds its files from its own place.
set(home lib/rvdla)
install(TARGETS rvdla DESTINATION ${home}/bin)
file(CREATE_LINK ../${home}/bin/rvdla ${PROJECT_BINARY_DIR}/rvdla SYMBOLIC)
install(FILES ${PROJECT_BINARY_DIR}/rvdla DESTINATION bin)
install(DIRECTORY ${PROJECT_BINARY_DIR}/rtl DESTINATION ${home}
        FILES_MATCHING PATTERN *.sv PATTERN glue.cpp PATTERN CMakeFiles EXCLUDE)
install(DIRECTORY ${RVDLA_GENERATED} DESTINATION ${home} PATTERN *.cc EXCLUDE)
install(SCRIPT ${PROJECT_BINARY_DIR}/firmware/cmake_install.cmake)
install(DIRECTORY examples DESTINATION share/rvdla USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)
install(DIRECTORY docs DESTINATION share/doc/rvdla)
install(FILES README.md DESTINATION share/doc/rvdla)
