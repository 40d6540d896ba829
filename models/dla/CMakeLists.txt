add_subdirectory(timing)
rvdla_library(dla
  SOURCES accelerator.cpp addition.cpp convolution.cpp matmul.cpp normalisation.cpp pooling.cpp
          validation.cpp
  PUBLIC rvdla_dla_timing rvdla_memory
  PRIVATE hwy::hwy)
# The loops around the vector kernel are left to the compiler's vectoriser.
set_source_files_properties(convolution.cpp matmul.cpp normalisation.cpp pooling.cpp
                            PROPERTIES COMPILE_OPTIONS -O3)
