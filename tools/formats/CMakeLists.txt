rvdla_library(formats
  SOURCES array.cpp class_names.cpp elf.cpp gzip.cpp idx.cpp netpbm.cpp npy.cpp orientation.cpp
          picture_file.cpp
  PUBLIC rvdla_camera rvdla_support
  PRIVATE PkgConfig::libelf PkgConfig::libexif PkgConfig::stb ZLIB::ZLIB)
