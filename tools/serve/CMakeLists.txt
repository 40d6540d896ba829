rvdla_library(serve
  SOURCES actions.cpp channel.cpp request.cpp server.cpp
  PUBLIC rvdla_host rvdla_report)
