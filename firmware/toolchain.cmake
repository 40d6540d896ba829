# Debian's bare-metal GCC, with picolibc.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR riscv32)
set(CMAKE_C_COMPILER riscv64-unknown-elf-gcc)
# g++ would link libstdc++, which Debian does not have for this target.
set(CMAKE_CXX_COMPILER riscv64-unknown-elf-gcc)
set(CMAKE_ASM_COMPILER riscv64-unknown-elf-gcc)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
# With this version of the ISA, plain names such as rv32imac include Zicsr and match a multilib.
set(CMAKE_C_FLAGS_INIT "--specs=picolibc.specs -misa-spec=2.2 -march=rv32imac -mabi=ilp32")
set(CMAKE_ASM_FLAGS_INIT "${CMAKE_C_FLAGS_INIT}")
set(CMAKE_CXX_FLAGS_INIT "${CMAKE_C_FLAGS_INIT} -fno-exceptions -fno-rtti -fno-threadsafe-statics")
# Where it is installed, the SDK's package is beside this file.
file(REAL_PATH ${CMAKE_CURRENT_LIST_DIR} rvdla_sdk_folder)
list(APPEND CMAKE_PREFIX_PATH ${rvdla_sdk_folder})
