add_subdirectory(memory)
add_subdirectory(core)
add_subdirectory(dla)
add_subdirectory(camera)
