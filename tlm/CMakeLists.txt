rvdla_library(tlm
  SOURCES cpu.cpp interconnect.cpp memory.cpp platform.cpp register_device.cpp
          devices/accelerator.cpp devices/camera.cpp devices/clint.cpp devices/dma.cpp
          devices/gpio.cpp devices/master_device.cpp devices/plic.cpp devices/uart.cpp
          devices/host_devices.cpp
  PUBLIC rvdla_camera rvdla_core rvdla_dla
  PRIVATE PkgConfig::systemc)
