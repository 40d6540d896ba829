rvdla_library(debug
  SOURCES checker.cpp coverage.cpp gdb_connection.cpp gdb_server.cpp gdb_target.cpp profile.cpp
          profiler.cpp program.cpp register_access.cpp register_map.cpp step.cpp toolbox.cpp
          tracer.cpp transfers.cpp
  PUBLIC rvdla_record
  PRIVATE Boost::headers PkgConfig::libdw)
