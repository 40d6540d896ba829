# lib/rvdla is laid out like the build folder, because the command finds its files from its own place.
set(home lib/rvdla)
install(TARGETS rvdla DESTINATION ${home}/bin)
file(CREATE_LINK ../${home}/bin/rvdla ${PROJECT_BINARY_DIR}/rvdla SYMBOLIC)
install(FILES ${PROJECT_BINARY_DIR}/rvdla DESTINATION bin)
install(DIRECTORY ${PROJECT_BINARY_DIR}/rtl DESTINATION ${home}
        FILES_MATCHING PATTERN *.sv PATTERN *.svh PATTERN glue.* PATTERN CMakeFiles EXCLUDE)
install(DIRECTORY ${RVDLA_GENERATED} DESTINATION ${home} PATTERN *.cc EXCLUDE)
install(SCRIPT ${PROJECT_BINARY_DIR}/firmware/cmake_install.cmake)
install(DIRECTORY examples DESTINATION share/rvdla USE_SOURCE_PERMISSIONS
        PATTERN __pycache__ EXCLUDE PATTERN build EXCLUDE)
install(DIRECTORY examples/plugins/ DESTINATION ${home}/projects USE_SOURCE_PERMISSIONS
        PATTERN build EXCLUDE)
install(DIRECTORY docs DESTINATION share/doc/rvdla)
install(FILES README.md DESTINATION share/doc/rvdla)
install(FILES ${PROJECT_BINARY_DIR}/manual/rvdla.1.gz DESTINATION share/man/man1)
install(FILES ${PROJECT_BINARY_DIR}/manual/completion.bash
        DESTINATION share/bash-completion/completions RENAME rvdla)

# The host's libraries, as the CMake package rvdla.
include(CMakePackageConfigHelpers)
write_basic_package_version_file(rvdla-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(CODE "set(staging \"${PROJECT_BINARY_DIR}/public_headers\")")
install(SCRIPT cmake/InstallHeaders.cmake)
install(EXPORT rvdla NAMESPACE rvdla:: FILE rvdla-targets.cmake DESTINATION lib/cmake/rvdla)
install(FILES cmake/rvdla-config.cmake cmake/Dependencies.cmake
              ${PROJECT_BINARY_DIR}/rvdla-config-version.cmake DESTINATION lib/cmake/rvdla)
