#pragma once

/* The host calls of the Venus simulator, for C and for assembly. A program puts the number in a0
 * and the arguments from a1 on, and executes ecall. The result is in a0, and no other register
 * changes. docs/classifier.md says what each does. */

#define VENUS_PRINT_INTEGER 1
#define VENUS_PRINT_STRING 4
#define VENUS_ATOI 5
#define VENUS_SBRK 9
#define VENUS_EXIT 10
#define VENUS_PRINT_CHARACTER 11
#define VENUS_OPEN 13
#define VENUS_READ 14
#define VENUS_WRITE 15
#define VENUS_CLOSE 16
#define VENUS_EXIT_WITH_CODE 17
#define VENUS_FLUSH 18
#define VENUS_EOF 19
#define VENUS_ERROR 20
#define VENUS_PRINT_HEX 34

#define VENUS_MODE_READ 0
#define VENUS_MODE_WRITE 1
#define VENUS_STANDARD_ERROR 2

#ifndef __ASSEMBLER__

#include <stdint.h>

static inline int32_t venus_call(int32_t number, uintptr_t argument) {
  register int32_t a0 __asm__("a0") = number;
  register uintptr_t a1 __asm__("a1") = argument;
  __asm__ volatile("ecall" : "+r"(a0) : "r"(a1) : "memory");
  return a0;
}

#endif
