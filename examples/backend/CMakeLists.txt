add_executable(listing_backend listing_backend.cpp)
target_link_libraries(listing_backend PRIVATE rvdla_compiler_importers rvdla_compiler_passes
                      rvdla_warnings)
