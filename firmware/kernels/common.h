#pragma once

/* What the kernels share: checks, and access to elements. Not for their callers. */

#include <stdbool.h>

#include "kernels/kernels.h"

#ifdef __cplusplus
extern "C" {
#endif

/* For a body that several kernels share, each of which keeps only its own format's code. */
#define RVDLA_SPECIALISED __attribute__((always_inline)) static inline

/* For set-up code with several callers, which is not worth a copy in each. */
#define RVDLA_SHARED __attribute__((noinline, unused)) static

#define RVDLA_UNROLLED _Pragma("GCC unroll 8")

#define RVDLA_CHECK(condition, status) \
  do {                                 \
    if (!(condition)) return status;   \
  } while (0)

#define RVDLA_TRY(call)                      \
  do {                                       \
    const rvdla_status status_ = (call);     \
    if (status_ != RVDLA_OK) return status_; \
  } while (0)

RVDLA_SPECIALISED int32_t smaller_of(int32_t a, int32_t b) { return a < b ? a : b; }

/* Has data, a rank and sizes; is of this type, with a format that makes sense. */
RVDLA_SHARED bool is_valid(const rvdla_tensor* tensor, uint32_t type) {
  if (tensor == NULL || tensor->data == NULL || tensor->element_type != type ||
      tensor->rank - 1 >= RVDLA_TENSOR_MAX_RANK) {
    return false;
  }
  for (uint32_t i = 0; i < tensor->rank; ++i) {
    if (tensor->shape[i] == 0) return false;
  }
  if (type == RVDLA_TYPE_INT32) return true;
  if (type == RVDLA_TYPE_FX16) {
    return tensor->zero_point == 0 && tensor->fractional_bits >= -16 &&
           tensor->fractional_bits <= 31;
  }
  /* Positive and finite, by its bits: a comparison of floats would be a library call. */
  const union {
    float real;
    uint32_t bits;
  } scale = {tensor->scale};
  return type == RVDLA_TYPE_SA8 && scale.bits - 1 < 0x7f7fffffU &&
         tensor->zero_point == (int8_t)tensor->zero_point;
}

/* Also of this rank, and consecutive along its last dimension. */
static inline bool is_tensor(const rvdla_tensor* tensor, uint32_t rank, uint32_t type) {
  return is_valid(tensor, type) && tensor->rank == rank &&
         (tensor->mem_stride[rank - 1] == 1 || tensor->shape[rank - 1] == 1);
}

static inline bool is_range(const rvdla_range* range, uint32_t type) {
  return range != NULL && range->min <= range->max &&
         (type != RVDLA_TYPE_SA8 || (range->min >= INT8_MIN && range->max <= INT8_MAX));
}

static inline bool same_format(const rvdla_tensor* a, const rvdla_tensor* b) {
  return a->element_type == b->element_type &&
         (a->element_type == RVDLA_TYPE_SA8 ? a->scale == b->scale && a->zero_point == b->zero_point
                                            : a->fractional_bits == b->fractional_bits);
}

/* Each dimension of `in` is that of `out` or, if it may be broadcast, 1. */
static inline bool shapes_agree(const rvdla_tensor* in, const rvdla_tensor* out, bool broadcast) {
  bool agree = in->rank == out->rank;
  for (uint32_t i = 0; agree && i < in->rank; ++i) {
    agree = in->shape[i] == out->shape[i] || (broadcast && in->shape[i] == 1);
  }
  return agree;
}

static inline void* advanced(const rvdla_tensor* tensor, const void* place, int32_t elements) {
  return (char*)place + elements * (int32_t)rvdla_hlp_element_bytes(tensor);
}

RVDLA_SPECIALISED int32_t size_of_type(uint32_t type) { return type == RVDLA_TYPE_SA8 ? 1 : 2; }

RVDLA_SPECIALISED int32_t load_element(const void* place, uint32_t type) {
  return type == RVDLA_TYPE_SA8 ? *(const int8_t*)place : *(const int16_t*)place;
}

RVDLA_SPECIALISED void store_element(void* place, int32_t value, uint32_t type) {
  if (type == RVDLA_TYPE_SA8) {
    *(int8_t*)place = (int8_t)value;
  } else {
    *(int16_t*)place = (int16_t)value;
  }
}

RVDLA_SPECIALISED int32_t clamped(int32_t value, rvdla_range range) {
  if (value < range.min) return range.min;
  return smaller_of(value, range.max);
}

/* A run of elements of each operand. The steps are in bytes. If there are fewer than three
 * operands, the last is repeated. */
enum { RVDLA_ROW_OPERANDS = 3 };
typedef struct {
  char* data[RVDLA_ROW_OPERANDS];
  int32_t step[RVDLA_ROW_OPERANDS];
  uint32_t length;
} rvdla_row;

typedef void (*rvdla_row_function)(rvdla_row row, const void* context);

/* Covers the last operand with rows, and broadcasts the others to it. */
RVDLA_LIBRARY void rvdla_walk(const rvdla_tensor* const* operands, uint32_t count, bool whole_rows,
                              rvdla_row_function function, const void* context);

/* Rows of the same length, so that a function's set-up serves many of them. */
typedef struct {
  rvdla_row first;
  int32_t row_step[RVDLA_ROW_OPERANDS];
  uint32_t rows;
} rvdla_plane;

typedef void (*rvdla_plane_function)(const rvdla_plane* plane, const void* context);

/* The same with planes, for work that may be done in any order: rows are made as long as can be. */
RVDLA_LIBRARY void rvdla_walk_planes(const rvdla_tensor* const* operands, uint32_t count,
                                     rvdla_plane_function function, const void* context);

RVDLA_SPECIALISED rvdla_row row_of(const rvdla_plane* plane, uint32_t index) {
  const rvdla_row* first = &plane->first;
  return (rvdla_row){{first->data[0] + (int32_t)index * plane->row_step[0],
                      first->data[1] + (int32_t)index * plane->row_step[1],
                      first->data[2] + (int32_t)index * plane->row_step[2]},
                     {first->step[0], first->step[1], first->step[2]},
                     first->length};
}

/* Where a row's output ends. */
RVDLA_SPECIALISED const char* end_of_row(const rvdla_row* row) {
  return row->data[2] + (int32_t)row->length * row->step[2];
}

/* Moves a row on by an element. */
RVDLA_SPECIALISED void next_element(rvdla_row* row) {
  row->data[0] += row->step[0];
  row->data[1] += row->step[1];
  row->data[2] += row->step[2];
}

/* Copies elements of any type as they are, with any strides, and broadcasts `in` to `out`. It
 * checks nothing. */
RVDLA_LIBRARY void rvdla_copy(const rvdla_tensor* in, const rvdla_tensor* out);

#ifdef __cplusplus
}
#endif
