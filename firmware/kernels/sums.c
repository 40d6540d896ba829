/* The inner loops of convolution. Several outputs' and pixels' sums stay in registers, so that each
 * load serves several products. */

#include "kernels/sums.h"

/* ---- Summing ---- */

/* What a loop is compiled for. With no pixels, it adds up the weights alone. */
typedef struct {
  uint32_t type;
  bool packed;
  bool depthwise;
  int outputs;
  int pixels;
} block_shape;

/* An fx16 sum needs more than 32 bits. `sum` is its low word, and `extra` estimates it in units of
 * 2^16, closely enough to restore the rest. In sa8, `extra[0]` adds up the weights. */
typedef struct {
  uint32_t sum[GROUP_PIXELS][BLOCK_OUTPUTS];
  uint32_t extra[GROUP_PIXELS][BLOCK_OUTPUTS];
  cursors x;
  cursors w;
  int32_t input_zero_point;
  int32_t weight_zero_point;
} block_state;

/* The estimate must stay within 2^31 of the sum. From the upper halves of the products, it is out
 * by less than 2^16 for each term. From the upper bytes of the factors, by less than 2^24. */
enum { MOST_WIDE_TERMS = 1 << 15, MOST_PACKED_WIDE_TERMS = 1 << 7 };

/* A word of elements, or one. A dot product takes that one with zeros in its other lanes. */
RVDLA_SPECIALISED uint32_t load_term(block_shape shape, bool by_word, const char* place) {
  if (by_word) return load_packed(place);
  if (!shape.packed) return (uint32_t)load_element(place, shape.type);
  return shape.type == RVDLA_TYPE_SA8 ? *(const uint8_t*)place : *(const uint16_t*)place;
}

RVDLA_SPECIALISED void add_product(block_shape shape, uint32_t x, uint32_t w, uint32_t* sum,
                                   uint32_t* extra) {
  const uint32_t upper_bytes = 0xff00ff00;
  if (shape.type == RVDLA_TYPE_SA8) {
    *sum = shape.packed ? add_byte_products(*sum, x, w) : settled(*sum + product_of(x, w));
  } else if (shape.packed) {
    *sum = add_half_products(*sum, x, w);
    *extra = shape.pixels == 1 ? add_byte_products(*extra, x & upper_bytes, w)
                               : add_byte_products(*extra, x, w & upper_bytes);
  } else {
    const uint32_t product = product_of(x, w);
    *sum = settled(*sum + product);
    *extra = settled(*extra + (uint32_t)((int32_t)product >> 16));
  }
}

RVDLA_SPECIALISED uint32_t ones_of(block_shape shape) { return shape.packed ? 0x01010101 : 1; }

/* Adds the element, or the word of them, that lies `at` bytes into the runs. Each weight is loaded
 * an output ahead of its use, so that no product waits for it. */
RVDLA_SPECIALISED void add_terms(block_shape shape, bool by_word, int32_t at, block_state* block) {
  const bool narrow = shape.type == RVDLA_TYPE_SA8;
  const bool centres_inputs = narrow && shape.pixels == 1 && !shape.packed;
  uint32_t inputs[GROUP_PIXELS];
  uint32_t next_weight = load_term(shape, by_word, block->w.a + at);
  RVDLA_UNROLLED for (int o = 0; o < shape.outputs; ++o) {
    const int32_t lane = shape.depthwise ? o * size_of_type(shape.type) : 0;
    RVDLA_UNROLLED for (int p = 0; p < shape.pixels; ++p) {
      if (o != 0 && !shape.depthwise) continue;
      inputs[p] = load_term(shape, by_word, cursor(&block->x, p) + at + lane);
      if (centres_inputs) inputs[p] -= (uint32_t)block->input_zero_point;
    }
    uint32_t weight = next_weight;
    if (o + 1 < shape.outputs)
      next_weight = load_term(shape, by_word, cursor(&block->w, o + 1) + at);
    if (narrow && shape.depthwise) weight -= (uint32_t)block->weight_zero_point;
    RVDLA_UNROLLED for (int p = 0; p < shape.pixels; ++p) {
      add_product(shape, inputs[p], weight, &block->sum[p][o], &block->extra[p][o]);
    }
    /* One pixel in packed sa8 has its zero point removed afterwards, by the weights' total. */
    if (narrow && shape.packed && shape.pixels == 1)
      add_product(shape, ones_of(shape), weight, &block->extra[0][o], NULL);
  }
}

/* With one product for each weight, all four are loaded first. */
RVDLA_SPECIALISED void add_weights(block_shape shape, bool by_word, int32_t at,
                                   block_state* block) {
  uint32_t weights[BLOCK_OUTPUTS];
  RVDLA_UNROLLED for (int o = 0; o < BLOCK_OUTPUTS; ++o) {
    weights[o] = settled(load_term(shape, by_word, cursor(&block->w, o) + at));
  }
  RVDLA_UNROLLED for (int o = 0; o < BLOCK_OUTPUTS; ++o) {
    add_product(shape, ones_of(shape), weights[o], &block->extra[0][o], NULL);
  }
}

/* Goes `bytes` along the runs, in steps of `unrolled` elements or words. */
RVDLA_SPECIALISED void add_steps(block_shape shape, bool by_word, int unrolled, int32_t bytes,
                                 block_state* block) {
  if (bytes == 0) return;
  const int32_t each = by_word ? 4 : size_of_type(shape.type);
  const char* end = block->w.a + bytes;
  do {
    RVDLA_UNROLLED for (int i = 0; i < unrolled; ++i) {
      if (shape.pixels == 0) {
        add_weights(shape, by_word, i * each, block);
      } else {
        add_terms(shape, by_word, i * each, block);
      }
    }
    advance(&block->x, unrolled * each);
    advance(&block->w, unrolled * each);
    keep_apart(shape.pixels, &block->x);
    keep_apart(shape.outputs, &block->w);
  } while (block->w.a != end);
}

/* The way through a patch, in bytes. The loops keep this and their other counts volatile, and so
 * on the stack: the sums and cursors need every register. */
typedef struct {
  int32_t unrolled; /* The two parts of a run. */
  int32_t rest;
  int32_t runs; /* In all. */
  int32_t runs_in_a_row;
  int32_t input_to_next_run; /* From the end of one. */
  int32_t weight_to_next_run;
  int32_t input_to_next_row;
  int32_t weight_to_next_row;
} patch_route;

/* The words or elements in one turn of the main loop. A step of packed bytes is the shortest, so
 * the loop's own cost matters most there. */
RVDLA_SPECIALISED int unrolling(block_shape shape) {
  return shape.packed && shape.type == RVDLA_TYPE_SA8 ? 8 : 4;
}

RVDLA_SPECIALISED void plan_route(block_shape shape, const rvdla_patch* patch,
                                  volatile patch_route* route) {
  const int32_t bytes = shape.depthwise ? 0 : patch->length * size_of_type(shape.type);
  const int32_t unit = shape.packed ? 4 : size_of_type(shape.type);
  const int32_t rest = bytes & (unrolling(shape) * unit - 1);
  const int32_t runs = patch->runs;
  route->unrolled = bytes - rest;
  route->rest = rest;
  route->runs = patch->rows * runs;
  route->runs_in_a_row = runs;
  route->input_to_next_run = patch->input_run_step - bytes;
  route->weight_to_next_run = patch->weight_run_step - bytes;
  route->input_to_next_row = patch->input_row_step - (runs - 1) * patch->input_run_step - bytes;
  route->weight_to_next_row = patch->weight_row_step - (runs - 1) * patch->weight_run_step - bytes;
}

/* The end of a run, which is too short for the main loop. */
RVDLA_SPECIALISED void add_rest(block_shape shape, int32_t bytes, block_state* block) {
  if (unrolling(shape) == 8) {
    add_steps(shape, true, 2, bytes & -8, block);
    bytes &= 7;
    if (bytes == 0) return;
  }
  if (shape.packed) {
    add_steps(shape, true, 1, bytes & -4, block);
    bytes &= 3;
  }
  add_steps(shape, false, 1, bytes, block);
}

RVDLA_SPECIALISED void add_patch(block_shape shape, const volatile patch_route* route,
                                 block_state* block) {
  int32_t left = route->runs;
  volatile int32_t left_in_row = route->runs_in_a_row;
  for (;;) {
    if (shape.depthwise) {
      add_terms(shape, false, 0, block);
    } else {
      add_steps(shape, shape.packed, unrolling(shape), route->unrolled, block);
      const int32_t rest = route->rest;
      if (rest != 0) add_rest(shape, rest, block);
    }
    if (--left == 0) return;
    const int32_t in_row = left_in_row - 1;
    if (in_row != 0) {
      left_in_row = in_row;
      advance(&block->x, route->input_to_next_run);
      advance(&block->w, route->weight_to_next_run);
    } else {
      left_in_row = route->runs_in_a_row;
      advance(&block->x, route->input_to_next_row);
      advance(&block->w, route->weight_to_next_row);
    }
    keep_apart(shape.pixels, &block->x);
    keep_apart(shape.outputs, &block->w);
  }
}

RVDLA_SPECIALISED void clear_sums(block_state* block) {
  RVDLA_UNROLLED for (int p = 0; p < GROUP_PIXELS; ++p) {
    RVDLA_UNROLLED for (int o = 0; o < BLOCK_OUTPUTS; ++o) {
      block->sum[p][o] = block->extra[p][o] = 0;
    }
  }
}

/* For the outputs of a block from `first` on, and as many pixels as the shape has. */
RVDLA_SPECIALISED void begin_sums(block_shape shape, const volatile rvdla_block* outputs, int first,
                                  const rvdla_pixel* pixels, block_state* block) {
  clear_sums(block);
  const char* last = pixels[shape.pixels - 1].input;
  block->x = (cursors){pixels[0].input, pixels[shape.pixels / 2].input, last, last};
  advance(&block->x, outputs->input_offset);
  const volatile cursors* w = &outputs->weights;
  block->w = first == 0 ? (cursors){w->a, w->b, w->c, w->d} : (cursors){w->c, w->d, w->c, w->d};
  if (shape.type != RVDLA_TYPE_SA8) return;
  RVDLA_UNROLLED for (int p = 0; p < shape.pixels; ++p) {
    RVDLA_UNROLLED for (int o = 0; o < shape.outputs; ++o) {
      block->sum[p][o] = (uint32_t)outputs->starts[o];
    }
  }
}

RVDLA_SPECIALISED void store_sums(block_shape shape, const block_state* block, int first,
                                  rvdla_sums* sums) {
  RVDLA_UNROLLED for (int p = 0; p < shape.pixels; ++p) {
    RVDLA_UNROLLED for (int o = 0; o < shape.outputs; ++o) {
      const uint32_t sum = block->sum[p][o];
      const uint32_t extra = block->extra[p][o];
      if (shape.type == RVDLA_TYPE_SA8) {
        sums[p].narrow[o] = (int32_t)(sum - extra * (uint32_t)block->input_zero_point);
      } else {
        const int32_t error = (int32_t)(sum - (extra << 16));
        const int32_t high_word = ((int32_t)extra + (error >> 16)) >> 16;
        sums[p].wide[first + o] += (int64_t)((uint64_t)high_word << 32 | sum);
      }
    }
  }
}

RVDLA_SPECIALISED void sum_pixels(block_shape shape, const rvdla_patch* patch,
                                  const rvdla_block* outputs, const rvdla_pixel* pixels,
                                  int32_t count, rvdla_sums* sums) {
  volatile patch_route route;
  plan_route(shape, patch, &route);
  const rvdla_block* volatile const kept_outputs = outputs;
  const rvdla_pixel* volatile const end = pixels + count;
  block_state block;
  block.input_zero_point = patch->input_zero_point;
  block.weight_zero_point = patch->weight_zero_point;
  for (int first = 0; first < BLOCK_OUTPUTS; first += shape.outputs) {
    const rvdla_pixel* volatile next_pixels = pixels;
    rvdla_sums* volatile next_sums = sums;
    do {
      const rvdla_pixel* own_pixels = next_pixels;
      next_pixels = own_pixels + shape.pixels;
      begin_sums(shape, kept_outputs, first, own_pixels, &block);
      add_patch(shape, &route, &block);
      rvdla_sums* own_sums = next_sums;
      next_sums = own_sums + shape.pixels;
      store_sums(shape, &block, first, own_sums);
    } while (next_pixels != end);
  }
}

RVDLA_SPECIALISED void total_filters(bool packed, const rvdla_patch* patch, const cursors* filters,
                                     int32_t* totals) {
  const block_shape shape = {RVDLA_TYPE_SA8, packed, false, BLOCK_OUTPUTS, 0};
  volatile patch_route route;
  plan_route(shape, patch, &route);
  block_state block;
  clear_sums(&block);
  block.x = block.w = *filters;
  add_patch(shape, &route, &block);
  RVDLA_UNROLLED for (int o = 0; o < BLOCK_OUTPUTS; ++o) { totals[o] = (int32_t)block.extra[0][o]; }
}

static void total_sa8(const rvdla_patch* patch, const cursors* filters, int32_t* totals) {
  total_filters(false, patch, filters, totals);
}

static void total_sa8_xdot(const rvdla_patch* patch, const cursors* filters, int32_t* totals) {
  total_filters(true, patch, filters, totals);
}

#define RVDLA_SUMMER(name, ...)                                                                   \
  static void name(const rvdla_patch* patch, const rvdla_block* block, const rvdla_pixel* pixels, \
                   int32_t count, rvdla_sums* sums) {                                             \
    sum_pixels((block_shape){__VA_ARGS__}, patch, block, pixels, count, sums);                    \
  }

RVDLA_SUMMER(sum_fx16_4x1, RVDLA_TYPE_FX16, false, false, 4, 1)
RVDLA_SUMMER(sum_fx16_2x3, RVDLA_TYPE_FX16, false, false, 2, 3)
RVDLA_SUMMER(sum_fx16_xdot_4x1, RVDLA_TYPE_FX16, true, false, 4, 1)
RVDLA_SUMMER(sum_fx16_xdot_2x3, RVDLA_TYPE_FX16, true, false, 2, 3)
RVDLA_SUMMER(sum_fx16_depthwise_4x1, RVDLA_TYPE_FX16, false, true, 4, 1)
RVDLA_SUMMER(sum_sa8_4x1, RVDLA_TYPE_SA8, false, false, 4, 1)
RVDLA_SUMMER(sum_sa8_4x3, RVDLA_TYPE_SA8, false, false, 4, 3)
RVDLA_SUMMER(sum_sa8_xdot_4x1, RVDLA_TYPE_SA8, true, false, 4, 1)
RVDLA_SUMMER(sum_sa8_xdot_4x3, RVDLA_TYPE_SA8, true, false, 4, 3)
RVDLA_SUMMER(sum_sa8_depthwise_4x1, RVDLA_TYPE_SA8, false, true, 4, 1)
RVDLA_SUMMER(sum_sa8_depthwise_4x3, RVDLA_TYPE_SA8, false, true, 4, 3)

/* Where products are made by shifts, sharing loads gains too little for its code. */
#define RVDLA_IF_MULTIPLIER(loop) (HAS_MULTIPLIER ? (loop) : NULL)

const rvdla_loops rvdla_loops_fx16 = {.singly = sum_fx16_4x1,
                                      .in_groups = RVDLA_IF_MULTIPLIER(sum_fx16_2x3),
                                      .most_terms = MOST_WIDE_TERMS,
                                      .fewest_outputs = 2};
const rvdla_loops rvdla_loops_fx16_xdot = {.singly = sum_fx16_xdot_4x1,
                                           .in_groups = sum_fx16_xdot_2x3,
                                           .most_terms = MOST_PACKED_WIDE_TERMS,
                                           .fewest_outputs = 1};
const rvdla_loops rvdla_loops_fx16_depthwise = {.singly = sum_fx16_depthwise_4x1,
                                                .most_terms = MOST_WIDE_TERMS,
                                                .fewest_outputs = BLOCK_OUTPUTS,
                                                .depthwise = true};
const rvdla_loops rvdla_loops_sa8 = {.singly = sum_sa8_4x1,
                                     .in_groups = RVDLA_IF_MULTIPLIER(sum_sa8_4x3),
                                     .totals = total_sa8,
                                     .fewest_outputs = 2};
const rvdla_loops rvdla_loops_sa8_xdot = {.singly = sum_sa8_xdot_4x1,
                                          .in_groups = sum_sa8_xdot_4x3,
                                          .totals = total_sa8_xdot,
                                          .fewest_outputs = 1};
const rvdla_loops rvdla_loops_sa8_depthwise = {
    .singly = sum_sa8_depthwise_4x1,
    .in_groups = RVDLA_IF_MULTIPLIER(sum_sa8_depthwise_4x3),
    .totals = total_sa8,
    .fewest_outputs = BLOCK_OUTPUTS,
    .depthwise = true};

/* ---- Finishing ---- */

void rvdla_finish_fx16(const rvdla_finisher* how, const rvdla_block* block,
                       const rvdla_pixel* pixels, int32_t count, const rvdla_sums* sums) {
  const bounds within = how->within;
  const int32_t shift = how->shift;
  const int32_t outputs = block->count;
  /* A sum below this still fits a word when it is rounded, and then needs no wide shift. */
  const int32_t half = shift < 31 ? (1 << shift) >> 1 : 0;
  const uint32_t reach = shift < 31 ? 1U << 30 : 0;
  for (const rvdla_pixel* end = pixels + count; pixels != end; ++pixels, ++sums) {
    int16_t* results = (int16_t*)pixels->output + block->first;
    for (int32_t o = 0; o < outputs; ++o) {
      const int64_t sum = sums->wide[o];
      int32_t steps = 0;
      if ((uint64_t)(sum + reach) < 2 * reach) {
        steps = ((int32_t)sum + half) >> shift;
      } else {
        steps = shift_wide((int64_t)((uint64_t)sum << 16) >> 16, shift); /* Wraps at 48 bits. */
      }
      results[o] = (int16_t)bounded(steps, &within);
    }
  }
}

/* A positive factor below 1/2, as nearly every channel has. */
typedef struct {
  uint32_t doubled_multiplier;
  int32_t shift;
} reduction;

/* Keeps a store in its own branch, which is quicker than a jump to a shared one. */
RVDLA_SPECIALISED void store_here(int8_t* place, int32_t element) {
  *place = (int8_t)element;
  __asm__ volatile("" ::: "memory");
}

/* Stores the bits of bounded(rescale()), for a range that holds zero. Only one end of that can be
 * passed with each sign, and a ReLU needs no product for a negative sum. */
RVDLA_SPECIALISED void store_reduced(int8_t* place, int32_t sum, reduction factor,
                                     const bounds* within) {
  const int32_t zero_point = within->zero_point;
  if (__builtin_expect(sum >= 0, 1)) {
    /* Each of the two roundings adds a half, at a point where that is the lowest bit. */
    const uint32_t product =
        (uint32_t)((uint64_t)(2 * (uint32_t)sum) * factor.doubled_multiplier >> 32);
    const uint32_t halves = (product + 1) >> factor.shift;
    if (__builtin_expect(halves <= 2 * (uint32_t)within->high, 1)) {
      store_here(place, ((int32_t)halves + (2 * zero_point + 1)) >> 1);
    } else {
      store_here(place, within->high + zero_point);
      rvdla_saturations += within->high_counts;
    }
  } else if (__builtin_expect(within->low == 0, 1)) {
    store_here(place, zero_point);
  } else {
    const int32_t product = multiply_q32(sum, factor.doubled_multiplier);
    const int32_t steps = (((product - 1) >> (factor.shift - 1)) + 1) >> 1;
    if (__builtin_expect(steps >= within->low, 1)) {
      store_here(place, steps + zero_point);
    } else {
      store_here(place, within->low + zero_point);
      rvdla_saturations += within->low_counts;
    }
  }
}

/* Returns false if the scale is not a reduction. */
RVDLA_SPECIALISED bool as_reduction(rvdla_scale scale, reduction* factor) {
  *factor = (reduction){2 * (uint32_t)scale.multiplier, -scale.exponent};
  if (__builtin_expect(scale.multiplier == 0, 0)) factor->shift = 1;
  return scale.multiplier >= 0 && factor->shift > 0;
}

RVDLA_SHARED void finish_any_sa8(const rvdla_finisher* how, const rvdla_block* block,
                                 const rvdla_pixel* pixels, int32_t count, const rvdla_sums* sums) {
  const bounds within = how->within;
  for (int32_t o = 0; o < block->count; ++o) {
    const int32_t output = block->first + o;
    const rvdla_scale scale = how->scales[output * how->scale_step];
    for (int32_t p = 0; p < count; ++p)
      pixels[p].output[output] = (char)bounded(rescale(sums[p].narrow[o], scale), &within);
  }
}

void rvdla_finish_sa8(const rvdla_finisher* how, const rvdla_block* block,
                      const rvdla_pixel* pixels, int32_t count, const rvdla_sums* sums) {
  const bounds within = how->within; /* Bytes may alias anything, so this keeps it in registers. */
  const int32_t first = block->first;
  bool usual = block->count == BLOCK_OUTPUTS && within.low <= 0 && within.high >= 0;
  reduction factors[BLOCK_OUTPUTS];
  RVDLA_UNROLLED for (int o = 0; o < BLOCK_OUTPUTS; ++o) {
    if (usual) usual = as_reduction(how->scales[(first + o) * how->scale_step], &factors[o]);
  }
  if (!usual) {
    finish_any_sa8(how, block, pixels, count, sums);
    return;
  }
  for (const rvdla_pixel* end = pixels + count; pixels != end; ++pixels, ++sums) {
    int8_t* results = opaque(pixels->output + first);
    int32_t own[BLOCK_OUTPUTS];
    RVDLA_UNROLLED for (int o = 0; o < BLOCK_OUTPUTS; ++o) { own[o] = sums->narrow[o]; }
    RVDLA_UNROLLED for (int o = 0; o < BLOCK_OUTPUTS; ++o) {
      store_reduced(results + o, own[o], factors[o], &within);
    }
  }
}
