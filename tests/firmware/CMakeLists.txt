# Part of the firmware project.
foreach(name aborts beside_dma contention debugged devices echo faulty listener own_camera_loop
             patched_list restarts two_tasks waits)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} board_rv32imc)
endforeach()
target_sources(contention PRIVATE ticker.c)
target_sources(debugged PRIVATE ticker.c)
target_link_libraries(own_camera_loop semihost)
target_link_libraries(faulty semihost)
target_link_libraries(waits semihost)
target_link_libraries(listener semihost)
target_link_libraries(two_tasks tasks)
target_compile_options(debugged PRIVATE -Og)
target_compile_options(faulty PRIVATE -O0)

add_executable(echo_by_interrupt echo.c)
target_compile_definitions(echo_by_interrupt PRIVATE BY_INTERRUPT)
target_link_libraries(echo_by_interrupt board_rv32imc)

add_executable(infer_busy ${PROJECT_SOURCE_DIR}/apps/infer.c busy_wait.c)
target_link_libraries(infer_busy board_rv32imc)
add_executable(infer_with_timer ${PROJECT_SOURCE_DIR}/apps/infer.c ticker.c)
target_link_libraries(infer_with_timer board_rv32imc)

# All of the library, so that a test can call any function by its address.
add_executable(caller caller.c)
target_link_libraries(caller -Wl,--whole-archive board_rv32imc -Wl,--no-whole-archive semihost)
target_link_options(caller PRIVATE LINKER:--no-gc-sections,--defsym=__heap_bytes=0)

# As a user would build it: picolibc's own start-up code and linker script.
add_executable(semihosted semihosted.c)
target_link_options(semihosted PRIVATE --oslib=semihost --crt0=semihost
                    LINKER:--defsym=__flash=0x80000000,--defsym=__ram=0x80400000)
