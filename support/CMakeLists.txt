rvdla_library(support
  SOURCES files.cpp fingerprint.cpp foreign.cpp output.cpp process.cpp temporary.cpp text.cpp
          text_proto.cpp
  PUBLIC fmt::fmt
  PRIVATE Boost::iostreams Boost::locale PkgConfig::nettle protobuf::libprotobuf)
# Boost 1.81 does not see that glibc has vfork.
set_source_files_properties(process.cpp PROPERTIES
  COMPILE_DEFINITIONS "BOOST_POSIX_HAS_VFORK=1;BOOST_PROCESS_USE_STD_FS")
