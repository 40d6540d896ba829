set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The rvdla project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY
    "Cycle-approximate simulator of a RISC-V core with a deep-learning accelerator")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Firmware runs a neural network on a SystemC platform and reports where each\n\
cycle went. The same firmware runs on the RTL, to check those cycles.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION electronics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The RTL is Verilated when it is first needed.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "g++, make, verilator, zlib1g-dev")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
    "clang, cmake, gcc-riscv64-unknown-elf, gdb-multiarch, picolibc-riscv64-unknown-elf, \
python3-numpy, python3-pytest")
# For sweeps on many machines, and for programs that link the libraries.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
    "python3-distributed, libasmjit-dev, libboost-iostreams1.81-dev, libboost-json1.81-dev, \
libboost-locale1.81-dev, libboost-program-options1.81-dev, libdw-dev, libelf-dev, libexif-dev, \
libflatbuffers-dev, libfmt-dev, libhwy-dev, libicu-dev, libjpeg62-turbo-dev, libonnx-dev, \
libpng-dev, libprotobuf-dev, libsamplerate0-dev, libsndfile1-dev, libsqlite3-dev, \
libsystemc-dev, libzip-dev, nettle-dev, pkgconf")
include(CPack)
