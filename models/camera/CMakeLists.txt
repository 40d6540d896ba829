rvdla_library(camera
  SOURCES capture_engine.cpp capture_monitor.cpp frame.cpp ov7670.cpp picture.cpp sccb.cpp
          sensor_registers.cpp
  PUBLIC rvdla_memory rvdla_spec)
