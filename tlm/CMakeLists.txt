rvdla_library(tlm
  SOURCES agenda.cpp cpu.cpp extension.cpp interconnect.cpp memory.cpp platform.cpp
          register_device.cpp
          devices/accelerator.cpp devices/camera.cpp devices/clint.cpp devices/dma.cpp
          devices/gpio.cpp devices/task_device.cpp devices/plic.cpp devices/uart.cpp
          devices/alarm.cpp devices/capture.cpp devices/host_devices.cpp devices/loader.cpp
          devices/htif.cpp devices/microphone.cpp devices/pin_waves.cpp devices/serial_line.cpp
          devices/watchdog.cpp
          rtl/block.cpp rtl/builder.cpp rtl/dla_pins.cpp rtl/rtl_accelerator.cpp
          rtl/rtl_arbiter.cpp rtl/rtl_core.cpp
          subsystems/accelerator_subsystem.cpp subsystems/camera_subsystem.cpp
          subsystems/core_complex.cpp subsystems/memories.cpp
  PUBLIC rvdla_camera rvdla_core rvdla_dla
  PRIVATE PkgConfig::systemc rvdla_support ${CMAKE_DL_LIBS})

# Compiled with each Verilated block, when that is first needed.
configure_file(rtl/glue.cpp ${PROJECT_BINARY_DIR}/rtl/glue.cpp COPYONLY)
configure_file(rtl/glue.hpp ${PROJECT_BINARY_DIR}/rtl/glue.hpp COPYONLY)
