#pragma once

/* What inner loops are made of: products, and ways to keep their operands in registers. */

#include "kernels/common.h"

/* CORE-V's cv.sdotsp.b and cv.sdotsp.h. On another processor these are the same sums in plain C. */
#ifdef __riscv

/* Our cores take a misaligned word in one more cycle, so this must stay a single load. */
RVDLA_SPECIALISED uint32_t load_packed(const void* place) {
  typedef uint32_t __attribute__((may_alias)) any_word;
  return *(const any_word*)place;
}

RVDLA_SPECIALISED uint32_t add_byte_products(uint32_t sum, uint32_t a, uint32_t b) {
  __asm__ volatile(".insn r 0x7b, 1, 0x54, %0, %1, %2" : "+r"(sum) : "r"(a), "r"(b));
  return sum;
}

RVDLA_SPECIALISED uint32_t add_half_products(uint32_t sum, uint32_t a, uint32_t b) {
  __asm__ volatile(".insn r 0x7b, 0, 0x54, %0, %1, %2" : "+r"(sum) : "r"(a), "r"(b));
  return sum;
}

#else

RVDLA_SPECIALISED uint32_t load_packed(const void* place) {
  uint32_t word = 0;
  __builtin_memcpy(&word, place, sizeof word);
  return word;
}

/* Inlined in each unrolled loop, these would take most of the time to compile emitted C. */
RVDLA_SHARED uint32_t add_byte_products(uint32_t sum, uint32_t a, uint32_t b) {
  for (int bit = 0; bit < 32; bit += 8) sum += (uint32_t)((int8_t)(a >> bit) * (int8_t)(b >> bit));
  return sum;
}

RVDLA_SHARED uint32_t add_half_products(uint32_t sum, uint32_t a, uint32_t b) {
  for (int bit = 0; bit < 32; bit += 16)
    sum += (uint32_t)((int16_t)(a >> bit) * (int16_t)(b >> bit));
  return sum;
}

#endif

#if defined(__riscv) && !defined(__riscv_mul)

enum { HAS_MULTIPLIER = 0 };

/* Takes a step for each bit of the input's magnitude. The compiler's routine takes 32 if it is
 * negative. */
RVDLA_SHARED uint32_t product_of(uint32_t input, uint32_t weight) {
  if ((int32_t)input < 0) {
    input = -input;
    weight = -weight;
  }
  uint32_t product = 0;
  for (; input != 0; input >>= 1, weight <<= 1) {
    if ((input & 1) != 0) product += weight;
  }
  return product;
}

#else

enum { HAS_MULTIPLIER = 1 };

RVDLA_SPECIALISED uint32_t product_of(uint32_t input, uint32_t weight) { return input * weight; }

#endif

/* For each sum at the end of a step of an unrolled loop. The compiler would otherwise gather the
 * loads and products of all the steps, and run out of registers. */
RVDLA_SPECIALISED uint32_t settled(uint32_t sum) {
  __asm__ volatile("" ::"r"(sum) : "memory");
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

/* Hides how the first `count` places are related. The compiler would otherwise keep one of them,
 * and work the others out from it for each load. */
RVDLA_SPECIALISED void keep_apart(int count, cursors* all) {
  if (count > 0) __asm__("" : "+r"(all->a));
  if (count > 1) __asm__("" : "+r"(all->b));
  if (count > 2) __asm__("" : "+r"(all->c));
  if (count > 3) __asm__("" : "+r"(all->d));
}

/* Likewise hides where a place came from, so that it serves as the base of several accesses. */
RVDLA_SPECIALISED void* opaque(void* place) {
  __asm__("" : "+r"(place));
  return place;
}
