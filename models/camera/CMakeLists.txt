rvdla_library(camera
  SOURCES frame.cpp ov7670.cpp picture.cpp sccb.cpp
  PUBLIC rvdla_spec)
