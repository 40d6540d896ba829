#pragma once

/* For the firmware of a plug-in. See docs/plugins.md. */

#include "kernels/kernels.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Runs one call of a kernel that the plug-in has claimed. `kernel` is a RVDLA_KERNEL value, and the
 * operands are its inputs and then its outputs. */
typedef rvdla_status rvdla_driver_function(uint32_t kernel, const rvdla_tensor* operands,
                                           uint32_t count, const void* config);

typedef struct rvdla_driver {
  const char* plugin;
  rvdla_driver_function* run;
  struct rvdla_driver* next;
} rvdla_driver;

void rvdla_add_driver(rvdla_driver* driver);

/* Makes `function` the driver of the plug-in of this name. Link rvdla::plugins. */
#define RVDLA_DRIVER(name, function)                                       \
  rvdla_driver rvdla_driver_##name = {#name, function, NULL};              \
  __attribute__((constructor)) static void rvdla_add_driver_##name(void) { \
    rvdla_add_driver(&rvdla_driver_##name);                                \
  }

/* After CMake's rvdla_replace_kernels(TARGET name), the runtime calls the first of these, which you
 * define, in place of the second. */
#define RVDLA_REPLACEMENT(name) __wrap_rvdla_krn_##name
#define RVDLA_ORIGINAL(name) __real_rvdla_krn_##name

/* The result of function `function`, a constant, of the opcode custom-0 or custom-1. */
#define RVDLA_CUSTOM(opcode, function, rs1, rs2)                                           \
  ({                                                                                       \
    uint32_t result_;                                                                      \
    __asm__ volatile(".insn r %3, %4, %5, %0, %1, %2"                                      \
                     : "=r"(result_)                                                       \
                     : "r"(rs1), "r"(rs2), "i"(0x0b + 0x20 * (opcode)), "i"((function)&7), \
                       "i"((function) >> 3));                                              \
    result_;                                                                               \
  })

#ifdef __cplusplus
}
#endif
