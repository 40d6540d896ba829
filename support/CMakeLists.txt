rvdla_library(support
  SOURCES files.cpp fingerprint.cpp foreign.cpp output.cpp temporary.cpp text.cpp text_proto.cpp
          workshop.cpp
  PUBLIC fmt::fmt
  PRIVATE PkgConfig::nettle protobuf::libprotobuf)
