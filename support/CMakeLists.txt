rvdla_library(support
  SOURCES files.cpp text.cpp text_proto.cpp workshop.cpp
  PUBLIC fmt::fmt
  PRIVATE protobuf::libprotobuf)
