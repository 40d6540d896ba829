rvdla_library(settings
  SOURCES camera.cpp fields.cpp layer_fields.cpp profiles.cpp rtl.cpp settings.cpp
  PUBLIC rvdla_compiler_target rvdla_schemas rvdla_support rvdla_tlm)
