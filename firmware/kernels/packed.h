#pragma once

/* CORE-V's cv.sdotsp.b and cv.sdotsp.h. On another processor these are the same sums in plain C. */

#include "kernels/common.h"

#ifdef __riscv

/* Our cores take a misaligned word in one more cycle, so this must stay a single load. */
RVDLA_SPECIALISED uint32_t load_word(const void* place) {
  typedef uint32_t __attribute__((may_alias)) any_word;
  return *(const any_word*)place;
}

RVDLA_SPECIALISED uint32_t add_byte_products(uint32_t sum, uint32_t a, uint32_t b) {
  __asm__(".insn r 0x7b, 1, 0x54, %0, %1, %2" : "+r"(sum) : "r"(a), "r"(b));
  return sum;
}

RVDLA_SPECIALISED uint32_t add_half_products(uint32_t sum, uint32_t a, uint32_t b) {
  __asm__(".insn r 0x7b, 0, 0x54, %0, %1, %2" : "+r"(sum) : "r"(a), "r"(b));
  return sum;
}

#else

RVDLA_SPECIALISED uint32_t load_word(const void* place) {
  uint32_t word = 0;
  __builtin_memcpy(&word, place, sizeof word);
  return word;
}

RVDLA_SPECIALISED uint32_t add_byte_products(uint32_t sum, uint32_t a, uint32_t b) {
  for (int bit = 0; bit < 32; bit += 8) sum += (uint32_t)((int8_t)(a >> bit) * (int8_t)(b >> bit));
  return sum;
}

RVDLA_SPECIALISED uint32_t add_half_products(uint32_t sum, uint32_t a, uint32_t b) {
  for (int bit = 0; bit < 32; bit += 16)
    sum += (uint32_t)((int16_t)(a >> bit) * (int16_t)(b >> bit));
  return sum;
}

#endif

#define RVDLA_UNROLLED _Pragma("GCC unroll 8")

/* For each sum at the end of a step of an unrolled loop. The compiler would otherwise gather the
 * loads and products of all the steps, and run out of registers. */
RVDLA_SPECIALISED uint32_t settled(uint32_t sum) {
  __asm__ volatile("" : "+r"(sum)::"memory");
  return sum;
}

/* Four places that move together. GCC would leave an array of them on the stack. */
typedef struct {
  const char* a;
  const char* b;
  const char* c;
  const char* d;
} cursors;

RVDLA_SPECIALISED cursors cursors_from(const char* first, int32_t step) {
  return (cursors){first, first + step, first + 2 * step, first + 3 * step};
}

RVDLA_SPECIALISED const char* cursor(const cursors* all, int index) {
  return index == 0 ? all->a : index == 1 ? all->b : index == 2 ? all->c : all->d;
}

RVDLA_SPECIALISED void advance(cursors* all, int32_t bytes) {
  *all = (cursors){all->a + bytes, all->b + bytes, all->c + bytes, all->d + bytes};
}
