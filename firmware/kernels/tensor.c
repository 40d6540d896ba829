/* Views of tensors, their scales, and the ways through their elements. */

#include "kernels/rounding.h"

uint32_t rvdla_saturations;

rvdla_tensor rvdla_hlp_slice(const rvdla_tensor* tensor, uint32_t dimension, uint32_t first,
                             uint32_t count) {
  rvdla_tensor slice = *tensor;
  if (tensor->data == NULL || dimension >= tensor->rank || dimension >= RVDLA_TENSOR_MAX_RANK ||
      first > tensor->shape[dimension] || count > tensor->shape[dimension] - first) {
    slice.data = NULL;
    return slice;
  }
  slice.data = advanced(tensor, tensor->data, (int32_t)first * tensor->mem_stride[dimension]);
  slice.shape[dimension] = count;
  return slice;
}

rvdla_scale rvdla_hlp_scale(double factor) {
  const union {
    double real;
    uint64_t bits;
  } number = {factor};
  const uint64_t one = UINT64_C(1) << 52;
  const uint32_t rounded = (uint32_t)((((number.bits & (one - 1)) | one) + (1U << 21)) >> 22);
  const uint32_t carry = rounded >> 31;
  const int32_t exponent = (int32_t)(number.bits >> 52 & 0x7ff) - 1022 + (int32_t)carry;
  if (exponent < -31) return (rvdla_scale){0, 0};
  return (rvdla_scale){(int32_t)(rounded >> carry), exponent > 31 ? 31 : exponent};
}

/* A float's magnitude, as mantissa * 2^exponent. The mantissa has 24 bits, unless it is 0. */
typedef struct {
  uint32_t mantissa;
  int32_t exponent;
} float_parts;

static float_parts parts_of_float(float real) {
  const union {
    float real;
    uint32_t bits;
  } number = {real};
  const uint32_t one = 1U << 23;
  float_parts parts = {number.bits % one, (int32_t)(number.bits >> 23 & 0xff) - 150};
  if (parts.exponent != -150) return (float_parts){parts.mantissa + one, parts.exponent};
  for (++parts.exponent; parts.mantissa != 0 && parts.mantissa < one; --parts.exponent)
    parts.mantissa *= 2;
  return parts;
}

rvdla_scale rvdla_scale_of_ratio(float a, float b, float divisor, int32_t exponent) {
  const float_parts first = parts_of_float(a);
  const float_parts second = parts_of_float(b);
  const float_parts below = parts_of_float(divisor);
  if (first.mantissa == 0 || second.mantissa == 0) return (rvdla_scale){0, 0};
  /* The dividend is brought to where the quotient has 31 bits. */
  uint64_t dividend = (uint64_t)first.mantissa * second.mantissa << 6;
  exponent += first.exponent + second.exponent - below.exponent + 31 - 6;
  for (; dividend < (uint64_t)below.mantissa << 30; dividend *= 2) --exponent;
  uint32_t quotient = (uint32_t)(dividend >> 23);
  if (below.mantissa != 1U << 23) quotient = (uint32_t)(dividend / below.mantissa);
  /* A double would first round to 53 bits, which makes a half of what is just below one. */
  const uint32_t remainder = (uint32_t)dividend - quotient * below.mantissa;
  if (2 * remainder + (below.mantissa >> 22) >= below.mantissa) ++quotient;
  const uint32_t carry = quotient >> 31;
  exponent += (int32_t)carry;
  if (exponent < -31) return (rvdla_scale){0, 0};
  return (rvdla_scale){(int32_t)(quotient >> carry), smaller_of(exponent, 31)};
}

/* ---- Walks ---- */

typedef struct {
  uint32_t count;
  int32_t step[RVDLA_ROW_OPERANDS]; /* In bytes. */
} walk_loop;

typedef struct {
  char* data[RVDLA_ROW_OPERANDS];
  walk_loop loops[RVDLA_TENSOR_MAX_RANK]; /* Innermost first. */
} loop_nest;

/* Dimensions that follow on in every operand are merged, unless rows must stay whole. Operands
 * beyond `count` repeat the last. */
static void plan_loops(const rvdla_tensor* const* operands, uint32_t count, bool whole_rows,
                       loop_nest* nest) {
  const rvdla_tensor* out = operands[count - 1];
  const rvdla_tensor* all[] = {operands[0], operands[count / 2], out};
  int32_t sizes[RVDLA_ROW_OPERANDS];
  RVDLA_UNROLLED for (int i = 0; i < RVDLA_ROW_OPERANDS; ++i) {
    nest->data[i] = all[i]->data;
    sizes[i] = (int32_t)rvdla_hlp_element_bytes(all[i]);
  }
  walk_loop* next = nest->loops;
  const walk_loop* first_to_merge = nest->loops + 1 + whole_rows;
  for (uint32_t dimension = out->rank; dimension-- > 0;) {
    next->count = out->shape[dimension];
    if (next->count == 1 && !(whole_rows && next == nest->loops)) continue;
    bool merges = next >= first_to_merge;
    RVDLA_UNROLLED for (int i = 0; i < RVDLA_ROW_OPERANDS; ++i) {
      next->step[i] = all[i]->shape[dimension] == 1 ? 0 : all[i]->mem_stride[dimension] * sizes[i];
      merges = merges && next->step[i] == next[-1].step[i] * (int32_t)next[-1].count;
    }
    if (merges) {
      next[-1].count *= next->count;
    } else {
      ++next;
    }
  }
  for (; next != nest->loops + RVDLA_TENSOR_MAX_RANK; ++next) *next = (walk_loop){1, {0, 0, 0}};
}

/* Each turn of an outer loop has a cost, so the longest go inside. Loops before `first` stay. */
static void order_loops(loop_nest* nest, int first) {
  for (walk_loop* inner = nest->loops + first; inner != nest->loops + 2; ++inner) {
    for (walk_loop* outer = inner + 1; outer != nest->loops + RVDLA_TENSOR_MAX_RANK; ++outer) {
      if (outer->count <= inner->count) continue;
      const walk_loop longer = *outer;
      *outer = *inner;
      *inner = longer;
    }
  }
}

static void visit_planes(const loop_nest* nest, rvdla_plane_function function,
                         const void* context) {
  const walk_loop* loops = nest->loops;
  rvdla_plane plane;
  plane.first.length = loops[0].count;
  plane.rows = loops[1].count;
  RVDLA_UNROLLED for (int i = 0; i < RVDLA_ROW_OPERANDS; ++i) {
    plane.first.step[i] = loops[0].step[i];
    plane.row_step[i] = loops[1].step[i];
  }
  for (int32_t a = 0; a < (int32_t)loops[3].count; ++a) {
    for (int32_t b = 0; b < (int32_t)loops[2].count; ++b) {
      RVDLA_UNROLLED for (int i = 0; i < RVDLA_ROW_OPERANDS; ++i) {
        plane.first.data[i] = nest->data[i] + (a * loops[3].step[i] + b * loops[2].step[i]);
      }
      function(&plane, context);
    }
  }
}

void rvdla_walk_planes(const rvdla_tensor* const* operands, uint32_t count,
                       rvdla_plane_function function, const void* context) {
  loop_nest nest;
  plan_loops(operands, count, false, &nest);
  order_loops(&nest, 0);
  visit_planes(&nest, function, context);
}

typedef struct {
  rvdla_row_function function;
  const void* context;
} row_visitor;

static void visit_rows(const rvdla_plane* plane, const void* context) {
  const row_visitor* visitor = context;
  for (uint32_t i = 0; i < plane->rows; ++i) visitor->function(row_of(plane, i), visitor->context);
}

void rvdla_walk(const rvdla_tensor* const* operands, uint32_t count, bool whole_rows,
                rvdla_row_function function, const void* context) {
  loop_nest nest;
  plan_loops(operands, count, whole_rows, &nest);
  visit_planes(&nest, visit_rows, &(row_visitor){function, context});
}

/* ---- Copies ---- */

/* A copy moves units of 1, 2 or 4 bytes, whatever the elements are. */
typedef uint16_t __attribute__((may_alias)) copied_half;
typedef uint32_t __attribute__((may_alias)) copied_word;

RVDLA_SPECIALISED uint32_t load_unit(const char* place, int32_t unit) {
  if (unit == 1) return *(const uint8_t*)place;
  return unit == 2 ? *(const copied_half*)place : *(const copied_word*)place;
}

RVDLA_SPECIALISED void store_unit(char* place, uint32_t value, int32_t unit) {
  if (unit == 1) {
    *(uint8_t*)place = (uint8_t)value;
  } else if (unit == 2) {
    *(copied_half*)place = (uint16_t)value;
  } else {
    *(copied_word*)place = value;
  }
}

enum { COPY_BURST = 4, SHORTEST_RUN = 2 * COPY_BURST };

/* A burst is loaded before it is stored, so that no store waits for a load. */
RVDLA_SPECIALISED void copy_row(int32_t unit, const char* from, int32_t from_step, char* to,
                                int32_t to_step, uint32_t length) {
  for (uint32_t bursts = length / COPY_BURST; bursts != 0; --bursts) {
    uint32_t values[COPY_BURST];
    RVDLA_UNROLLED for (int i = 0; i < COPY_BURST; ++i, from += from_step) {
      values[i] = load_unit(from, unit);
    }
    RVDLA_UNROLLED for (int i = 0; i < COPY_BURST; ++i, to += to_step) {
      store_unit(to, values[i], unit);
    }
  }
  for (length %= COPY_BURST; length != 0; --length, from += from_step, to += to_step)
    store_unit(to, load_unit(from, unit), unit);
}

RVDLA_SPECIALISED void fill_row(int32_t unit, uint32_t value, char* to, uint32_t length) {
  for (const char* end = to + length / COPY_BURST * COPY_BURST * (uint32_t)unit; to != end;) {
    RVDLA_UNROLLED for (int i = 0; i < COPY_BURST; ++i, to += unit) { store_unit(to, value, unit); }
  }
  for (length %= COPY_BURST; length != 0; --length, to += unit) store_unit(to, value, unit);
}

/* `size` is that of an element. A row that is filled repeats one in each of its units. */
RVDLA_SPECIALISED void copy_plane(int32_t unit, const rvdla_plane* plane, int32_t size) {
  const int32_t from_step = plane->first.step[0];
  const int32_t to_step = plane->first.step[1];
  const int32_t from_row_step = plane->row_step[0];
  const int32_t to_row_step = plane->row_step[1];
  const uint32_t length = plane->first.length;
  const char* from = plane->first.data[0];
  char* to = plane->first.data[1];
  for (uint32_t rows = plane->rows; rows != 0; --rows, from += from_row_step, to += to_row_step) {
    if (to_step == unit && from_step == unit) {
      copy_row(unit, from, unit, to, unit, length);
    } else if (to_step == unit && from_step == 0) {
      uint32_t value = load_unit(from, size);
      for (int32_t filled = size; filled < unit; filled *= 2) value |= value << 8 * filled;
      fill_row(unit, value, to, length);
    } else {
      copy_row(unit, from, from_step, to, to_step, length);
    }
  }
}

static void copy_bytes(const rvdla_plane* plane, const void* size) {
  copy_plane(1, plane, *(const int32_t*)size);
}
static void copy_halves(const rvdla_plane* plane, const void* size) {
  copy_plane(2, plane, *(const int32_t*)size);
}
static void copy_words(const rvdla_plane* plane, const void* size) {
  copy_plane(4, plane, *(const int32_t*)size);
}

/* The widest unit that divides a run of consecutive bytes, and keeps each access aligned. */
static int32_t unit_for_run(const loop_nest* nest, uint32_t run_bytes, bool fills) {
  uint32_t from = (uint32_t)(uintptr_t)nest->data[0];
  uint32_t to = (uint32_t)(uintptr_t)nest->data[1] | run_bytes | 4;
  RVDLA_UNROLLED for (uint32_t i = 1; i < RVDLA_TENSOR_MAX_RANK; ++i) {
    from |= (uint32_t)nest->loops[i].step[0];
    to |= (uint32_t)nest->loops[i].step[1];
  }
  const uint32_t all = fills ? to : to | from;
  return (int32_t)(all & -all);
}

void rvdla_copy(const rvdla_tensor* in, const rvdla_tensor* out) {
  const rvdla_tensor* const operands[] = {in, out};
  loop_nest nest;
  plan_loops(operands, 2, false, &nest);
  const int32_t size = (int32_t)rvdla_hlp_element_bytes(out);
  walk_loop* run = nest.loops;
  const bool fills = run->step[0] == 0;
  int32_t unit = size;
  bool keeps_run = false;
  if (run->step[1] == size && (fills || run->step[0] == size)) {
    const uint32_t bytes = run->count * (uint32_t)size;
    unit = unit_for_run(&nest, bytes, fills);
    *run = (walk_loop){bytes >> unit / 2, {fills ? 0 : unit, unit, unit}};
    /* A unit that is filled from a narrower element can only be written as part of a run. */
    keeps_run = run->count >= SHORTEST_RUN || (fills && unit != size);
  }
  order_loops(&nest, keeps_run);
  static const rvdla_plane_function by_unit[] = {copy_bytes, copy_halves, copy_words};
  visit_planes(&nest, by_unit[unit / 2], fills ? &size : &unit);
}
