/* Plain and grouped convolution, and fully connected layers, which are 1 x 1 convolutions. */

#include "kernels/convolution.h"

#include "kernels/window.h"

/* So many blocks are prepared at once, and then meet each tile in turn. */
enum { CHUNK_BLOCKS = 16 };

/* A region, and the tile of it that is being worked on. */
typedef struct {
  const rvdla_convolution* conv;
  rvdla_patch patch;
  int32_t terms;
  bool in_groups;
  /* The input's zero point, if the blocks' starts take care of it and the patch does not. */
  int32_t folded_zero_point;
  int32_t pixel_count;
  int32_t grouped_pixels; /* The first so many are summed in groups. */
  rvdla_pixel pixels[TILE_PIXELS];
  rvdla_sums sums[TILE_PIXELS];
  /* For weights with a zero point: the sum of each pixel's inputs, at `totals_offset`. */
  int32_t input_totals[TILE_PIXELS];
  int32_t totals_offset;
} region;

RVDLA_SHARED void sum_plainly(region* part, const rvdla_block* block) {
  for (int32_t p = 0; p < part->pixel_count; ++p) {
    const char* input = part->pixels[p].input + block->input_offset;
    for (int32_t o = 0; o < block->count; ++o) {
      const char* weights = cursor(&block->weights, o);
      if (part->conv->in->element_type == RVDLA_TYPE_SA8) {
        part->sums[p].narrow[o] =
            (int32_t)(block->starts[o] + plain_sum(&part->patch, input, weights, RVDLA_TYPE_SA8));
      } else {
        part->sums[p].wide[o] =
            block->starts[o] + plain_sum(&part->patch, input, weights, RVDLA_TYPE_FX16);
      }
      if (part->conv->loops->depthwise) input = advanced(part->conv->in, input, 1);
    }
  }
}

RVDLA_SPECIALISED void sum_in_registers(region* part, const rvdla_patch* patch,
                                        const rvdla_block* block) {
  const rvdla_loops* loops = part->conv->loops;
  const int32_t count = part->pixel_count;
  const int32_t grouped = part->grouped_pixels;
  if (grouped != 0) loops->in_groups(patch, block, part->pixels, grouped, part->sums);
  if (grouped != count)
    loops->singly(patch, block, part->pixels + grouped, count - grouped, part->sums + grouped);
}

/* How many things of `each` terms go into one piece: at least one. */
static int32_t in_a_piece(int32_t count, int32_t each, int32_t most_terms) {
  if (count * each <= most_terms) return count;
  return each < most_terms ? most_terms / each : 1;
}

/* An fx16 sum is wider than a register, so it is made from pieces of the patch. */
RVDLA_SHARED void sum_in_pieces(region* part, const rvdla_block* block) {
  for (int32_t p = 0; p < part->pixel_count; ++p) {
    RVDLA_UNROLLED for (int o = 0; o < BLOCK_OUTPUTS; ++o) part->sums[p].wide[o] = block->starts[o];
  }
  const rvdla_patch* whole = &part->patch;
  const int32_t most = part->conv->loops->most_terms;
  if (part->terms <= most) {
    sum_in_registers(part, whole, block);
    return;
  }
  const int32_t rows = in_a_piece(whole->rows, whole->runs * whole->length, most);
  const int32_t runs = in_a_piece(whole->runs, whole->length, most);
  rvdla_patch piece = *whole;
  rvdla_block moved; /* The fx16 loops read only the two fields that are set below. */
  for (int32_t row = 0; row < whole->rows; row += rows) {
    piece.rows = smaller_of(rows, whole->rows - row);
    for (int32_t run = 0; run < whole->runs; run += runs) {
      piece.runs = smaller_of(runs, whole->runs - run);
      moved.input_offset =
          block->input_offset + row * whole->input_row_step + run * whole->input_run_step;
      moved.weights = block->weights;
      advance(&moved.weights, row * whole->weight_row_step + run * whole->weight_run_step);
      for (int32_t left = whole->length; left > 0; left -= most) {
        piece.length = smaller_of(left, most);
        sum_in_registers(part, &piece, &moved);
        moved.input_offset += 2 * piece.length;
        advance(&moved.weights, 2 * piece.length);
      }
    }
  }
}

/* The pixels take the place of filters here, four at a time. */
static void total_the_inputs(region* part, int32_t offset) {
  rvdla_patch patch = part->patch;
  patch.weight_row_step = patch.input_row_step;
  patch.weight_run_step = patch.input_run_step;
  const rvdla_pixel* pixels = part->pixels;
  const int32_t last = part->pixel_count - 1;
  for (int32_t p = 0; p <= last; p += BLOCK_OUTPUTS) {
    cursors inputs = {pixels[p].input, pixels[smaller_of(p + 1, last)].input,
                      pixels[smaller_of(p + 2, last)].input, pixels[smaller_of(p + 3, last)].input};
    advance(&inputs, offset);
    part->conv->loops->totals(&patch, &inputs, &part->input_totals[p]);
  }
  part->totals_offset = offset;
}

/* The sum of x (w - zero) is that of x w, less zero times that of x. All the outputs of a group
 * share the second. */
RVDLA_SHARED void remove_weight_zero_point(region* part, const rvdla_block* block) {
  if (part->totals_offset != block->input_offset) total_the_inputs(part, block->input_offset);
  const uint32_t zero_point = (uint32_t)part->patch.weight_zero_point;
  const uint32_t input_zeros = (uint32_t)part->terms * (uint32_t)part->patch.input_zero_point;
  const int32_t count = part->pixel_count;
  for (int32_t p = 0; p < count; ++p) {
    const uint32_t excess = zero_point * ((uint32_t)part->input_totals[p] - input_zeros);
    int32_t* sums = part->sums[p].narrow;
    RVDLA_UNROLLED for (int o = 0; o < BLOCK_OUTPUTS; ++o) {
      sums[o] = (int32_t)((uint32_t)sums[o] - excess);
    }
  }
}

static void convolve_tile(region* part, const rvdla_block* blocks, const rvdla_block* end) {
  const rvdla_convolution* conv = part->conv;
  const rvdla_loops* loops = conv->loops;
  const bool narrow = conv->in->element_type == RVDLA_TYPE_SA8;
  rvdla_finish_function* const finish = narrow ? rvdla_finish_sa8 : rvdla_finish_fx16;
  part->totals_offset = -1;
  /* A division by a constant would take 37 cycles. */
  const int32_t groups = part->pixel_count * (256 / GROUP_PIXELS + 1) >> 8;
  part->grouped_pixels = part->in_groups ? groups * GROUP_PIXELS : 0;
  for (const rvdla_block* block = blocks; block != end; ++block) {
    if (part->terms == 0 || block->count < loops->fewest_outputs) {
      sum_plainly(part, block);
    } else if (narrow) {
      sum_in_registers(part, &part->patch, block);
      if (part->patch.weight_zero_point != 0 && !loops->depthwise)
        remove_weight_zero_point(part, block);
    } else {
      sum_in_pieces(part, block);
    }
    finish(&conv->finisher, block, part->pixels, part->pixel_count, part->sums);
  }
}

/* Takes the region's pixels in raster order, a tile at a time. */
static void convolve_chunk(region* part, const rvdla_span* rows, const rvdla_span* columns,
                           const rvdla_block* blocks, const rvdla_block* end) {
  const rvdla_tensor* in = part->conv->in;
  const rvdla_tensor* out = part->conv->out;
  const int32_t size = size_of_type(in->element_type);
  const int32_t input_step = size * in->mem_stride[1] * columns->inputs_per_output;
  const int32_t output_step = size * out->mem_stride[1] * columns->output_step;
  int32_t count = 0;
  for (int32_t y = 0; y < rows->outputs; ++y) {
    rvdla_pixel pixel = {
        pixel_at(in, rows->first_input + y * rows->inputs_per_output, columns->first_input),
        pixel_at(out, rows->first_output + y * rows->output_step, columns->first_output)};
    for (int32_t left = columns->outputs; left > 0; --left) {
      if (count == TILE_PIXELS) {
        part->pixel_count = count;
        convolve_tile(part, blocks, end);
        count = 0;
      }
      part->pixels[count++] = pixel;
      pixel.input += input_step;
      pixel.output += output_step;
    }
  }
  part->pixel_count = count;
  convolve_tile(part, blocks, end);
}

/* The sum of (x - zero) w is that of x w, less zero times that of w. All the pixels of a region
 * share the second. */
static void fold_input_zero_point(const region* part, rvdla_block* block) {
  int32_t totals[BLOCK_OUTPUTS];
  part->conv->loops->totals(&part->patch, &block->weights, totals);
  const uint32_t weight_zeros = (uint32_t)part->terms * (uint32_t)part->patch.weight_zero_point;
  RVDLA_UNROLLED for (int o = 0; o < BLOCK_OUTPUTS; ++o) {
    const uint32_t excess =
        (uint32_t)part->folded_zero_point * ((uint32_t)totals[o] - weight_zeros);
    block->starts[o] = (int32_t)((uint32_t)block->starts[o] - excess);
  }
}

static void prepare_region(region* part, const rvdla_convolution* conv, const rvdla_span* rows,
                           const rvdla_span* columns) {
  const rvdla_tensor* in = conv->in;
  const rvdla_tensor* weights = conv->weights;
  const int32_t size = size_of_type(in->element_type);
  rvdla_patch* patch = &part->patch;
  *patch = (rvdla_patch){
      .rows = rows->taps,
      .runs = columns->taps,
      .length = (int32_t)weights->shape[3],
      .input_row_step = size * in->mem_stride[0] * rows->inputs_per_tap,
      .input_run_step = size * in->mem_stride[1] * columns->inputs_per_tap,
      .weight_row_step = size * weights->mem_stride[1] * rows->tap_step,
      .weight_run_step = size * weights->mem_stride[2] * columns->tap_step,
      .input_zero_point = in->zero_point,
      .weight_zero_point = weights->zero_point,
  };
  const int32_t run_bytes = size * patch->length;
  if (patch->input_run_step == run_bytes && patch->weight_run_step == run_bytes &&
      !conv->loops->depthwise) {
    patch->length *= patch->runs;
    patch->runs = 1;
  }
  part->conv = conv;
  part->terms = patch->rows * patch->runs * patch->length;
  part->in_groups = conv->loops->in_groups != NULL && part->terms != 0 &&
                    rows->outputs * columns->outputs >= GROUP_PIXELS;
  part->folded_zero_point = part->in_groups ? in->zero_point : 0;
  patch->input_zero_point -= part->folded_zero_point;
}

/* A block of fewer than four outputs repeats its last. */
RVDLA_SPECIALISED void point_at_constants(rvdla_block* block, const char* filter,
                                          int32_t filter_step, const int32_t* bias) {
  const int32_t count = block->count;
  const char* filters[BLOCK_OUTPUTS];
  RVDLA_UNROLLED for (int o = 0; o < BLOCK_OUTPUTS; ++o) {
    filters[o] = filter;
    block->starts[o] = *bias;
    if (__builtin_expect(o + 1 < count, 1)) {
      filter += filter_step;
      ++bias;
    }
  }
  block->weights = (cursors){filters[0], filters[1], filters[2], filters[3]};
}

void rvdla_convolve_region(const rvdla_convolution* conv, const rvdla_span* rows,
                           const rvdla_span* columns) {
  region part;
  prepare_region(&part, conv, rows, columns);
  const rvdla_tensor* weights = conv->weights;
  const int32_t size = size_of_type(weights->element_type);
  const int32_t filter_step = size * weights->mem_stride[0];
  const char* first_filter = advanced(
      weights, weights->data,
      rows->first_tap * weights->mem_stride[1] + columns->first_tap * weights->mem_stride[2]);
  const int32_t outputs = (int32_t)conv->out->shape[2];
  int32_t group_end = conv->group_outputs;
  int32_t group_offset = 0;

  rvdla_block blocks[CHUNK_BLOCKS];
  rvdla_block* block = blocks;
  for (int32_t output = 0; output < outputs;) {
    block->first = output;
    block->count = smaller_of(BLOCK_OUTPUTS, group_end - output);
    block->input_offset = conv->loops->depthwise ? size * output : group_offset;
    point_at_constants(block, first_filter + output * filter_step, filter_step,
                       conv->bias + output);
    if (part.folded_zero_point != 0) fold_input_zero_point(&part, block);

    output += block->count;
    if (output == group_end) {
      group_end += conv->group_outputs;
      group_offset += size * (int32_t)weights->shape[3];
    }
    ++block;
    if (block == blocks + CHUNK_BLOCKS || output == outputs) {
      convolve_chunk(&part, rows, columns, blocks, block);
      block = blocks;
    }
  }
}

/* The longest span that begins at output `first`. */
static rvdla_span span_from(const window_axis* axis, int32_t first) {
  const int32_t origin = first * axis->stride - axis->pad;
  const tap_range taps = taps_inside(origin, axis->kernel, axis->dilation, axis->inputs);
  int32_t outputs = 1;
  for (; first + outputs < axis->outputs; ++outputs) {
    const tap_range next =
        taps_inside(origin + outputs * axis->stride, axis->kernel, axis->dilation, axis->inputs);
    if (next.first != taps.first || next.count != taps.count) break;
  }
  return (rvdla_span){first,        outputs,       1, taps.first, taps.count, 1, taps.position,
                      axis->stride, axis->dilation};
}

void rvdla_convolve_image(const rvdla_convolution* conv, const rvdla_window* w) {
  const window_axis down = axis_down(w, conv->out);
  const window_axis across = axis_across(w, conv->out);
  for (int32_t y = 0; y < down.outputs;) {
    const rvdla_span rows = span_from(&down, y);
    for (int32_t x = 0; x < across.outputs;) {
      const rvdla_span columns = span_from(&across, x);
      rvdla_convolve_region(conv, &rows, &columns);
      x += columns.outputs;
    }
    y += rows.outputs;
  }
}

rvdla_status rvdla_prepare_convolution(const rvdla_tensor* in, const rvdla_tensor* weights,
                                       const rvdla_tensor* bias, const rvdla_tensor* scales,
                                       const rvdla_window_config* config, const rvdla_tensor* out,
                                       rvdla_convolution* conv) {
  const uint32_t type = in->element_type;
  const uint32_t outputs = out->shape[2];
  RVDLA_CHECK(is_tensor(weights, 4, type) && is_tensor(bias, 1, RVDLA_TYPE_INT32),
              RVDLA_BAD_TENSOR);
  RVDLA_CHECK(is_range(&config->range, type), RVDLA_BAD_CONFIG);
  RVDLA_CHECK(weights->shape[0] == outputs && bias->shape[0] == outputs &&
                  weights->shape[1] == config->window.kernel_height &&
                  weights->shape[2] == config->window.kernel_width,
              RVDLA_SHAPE_MISMATCH);
  *conv = (rvdla_convolution){in,
                              weights,
                              out,
                              bias->data,
                              NULL,
                              {NULL, 0, 0, bounds_of(out, config->range)},
                              (int32_t)outputs};
  rvdla_finisher* finisher = &conv->finisher;
  if (type == RVDLA_TYPE_FX16) {
    finisher->shift = bias->fractional_bits - out->fractional_bits;
    RVDLA_CHECK(bias->fractional_bits == in->fractional_bits + weights->fractional_bits &&
                    finisher->shift >= 0 && finisher->shift <= 47,
                RVDLA_BAD_FORMAT);
    return RVDLA_OK;
  }
  RVDLA_CHECK(is_tensor(scales, 2, RVDLA_TYPE_INT32) && scales->mem_stride[0] == 2,
              RVDLA_BAD_TENSOR);
  RVDLA_CHECK(scales->shape[1] == 2 && (scales->shape[0] == 1 || scales->shape[0] == outputs),
              RVDLA_SHAPE_MISMATCH);
  finisher->scales = scales->data;
  finisher->scale_step = scales->shape[0] != 1;
  const rvdla_scale* end = finisher->scales + scales->shape[0];
  for (const rvdla_scale* scale = finisher->scales; scale != end; ++scale)
    RVDLA_CHECK(is_scale(scale), RVDLA_BAD_FORMAT);
  return RVDLA_OK;
}

static rvdla_status convolve(uint32_t type, const rvdla_loops* loops, bool grouped,
                             const rvdla_tensor* in, const rvdla_tensor* weights,
                             const rvdla_tensor* bias, const rvdla_tensor* scales,
                             const rvdla_window_config* config, const rvdla_tensor* out) {
  rvdla_convolution conv;
  RVDLA_CHECK(config != NULL, RVDLA_BAD_CONFIG);
  RVDLA_TRY(check_window(in, &config->window, out, type));
  RVDLA_TRY(rvdla_prepare_convolution(in, weights, bias, scales, config, out, &conv));
  const uint32_t groups = grouped ? in->shape[2] / weights->shape[3] : 1;
  RVDLA_CHECK(groups * weights->shape[3] == in->shape[2] && out->shape[2] % groups == 0,
              RVDLA_SHAPE_MISMATCH);
  conv.group_outputs = (int32_t)(out->shape[2] / groups);
  conv.loops = loops;
  rvdla_convolve_image(&conv, &config->window);
  return RVDLA_OK;
}

/* A matrix with `ones` dimensions of 1 inserted at `at`. */
static rvdla_tensor matrix_as_image(const rvdla_tensor* matrix, uint32_t at, uint32_t ones) {
  rvdla_tensor image = *matrix;
  image.rank += ones;
  for (uint32_t i = at; i < image.rank; ++i) {
    const bool inserted = i < at + ones;
    image.shape[i] = inserted ? 1 : matrix->shape[i - ones];
    image.mem_stride[i] = inserted ? 0 : matrix->mem_stride[i - ones];
  }
  return image;
}

static rvdla_status connect_fully(uint32_t type, const rvdla_loops* loops, const rvdla_tensor* in,
                                  const rvdla_tensor* weights, const rvdla_tensor* bias,
                                  const rvdla_tensor* scales, const rvdla_range* range,
                                  const rvdla_tensor* out) {
  RVDLA_CHECK(is_tensor(in, 2, type) && is_tensor(weights, 2, type) && is_tensor(out, 2, type) &&
                  in->shape[0] <= UINT16_MAX,
              RVDLA_BAD_TENSOR);
  RVDLA_CHECK(range != NULL, RVDLA_BAD_CONFIG);
  const rvdla_window_config config = {{1, (uint16_t)in->shape[0], 1, 1, 1, 1, 1, 1, 0, 0, 0, 0},
                                      *range};
  const rvdla_tensor views[] = {matrix_as_image(in, 0, 1), matrix_as_image(weights, 1, 2),
                                matrix_as_image(out, 0, 1)};
  return convolve(type, loops, false, &views[0], &views[1], bias, scales, &config, &views[2]);
}

#define RVDLA_CONVOLUTIONS(name, grouped, variant)                                                 \
  rvdla_status rvdla_krn_##name##_nhwc_fx16##variant(                                              \
      const rvdla_tensor* in, const rvdla_tensor* weights, const rvdla_tensor* bias,               \
      const rvdla_window_config* config, const rvdla_tensor* out) {                                \
    return convolve(RVDLA_TYPE_FX16, &rvdla_loops_fx16##variant, grouped, in, weights, bias, NULL, \
                    config, out);                                                                  \
  }                                                                                                \
  rvdla_status rvdla_krn_##name##_nhwc_sa8##variant(                                               \
      const rvdla_tensor* in, const rvdla_tensor* weights, const rvdla_tensor* bias,               \
      const rvdla_tensor* scales, const rvdla_window_config* config, const rvdla_tensor* out) {    \
    return convolve(RVDLA_TYPE_SA8, &rvdla_loops_sa8##variant, grouped, in, weights, bias, scales, \
                    config, out);                                                                  \
  }

#define RVDLA_FULLY_CONNECTED(variant)                                                         \
  rvdla_status rvdla_krn_fully_connected_fx16##variant(                                        \
      const rvdla_tensor* in, const rvdla_tensor* weights, const rvdla_tensor* bias,           \
      const rvdla_range* range, const rvdla_tensor* out) {                                     \
    return connect_fully(RVDLA_TYPE_FX16, &rvdla_loops_fx16##variant, in, weights, bias, NULL, \
                         range, out);                                                          \
  }                                                                                            \
  rvdla_status rvdla_krn_fully_connected_sa8##variant(                                         \
      const rvdla_tensor* in, const rvdla_tensor* weights, const rvdla_tensor* bias,           \
      const rvdla_tensor* scales, const rvdla_range* range, const rvdla_tensor* out) {         \
    return connect_fully(RVDLA_TYPE_SA8, &rvdla_loops_sa8##variant, in, weights, bias, scales, \
                         range, out);                                                          \
  }

RVDLA_CONVOLUTIONS(conv2d, false, )
RVDLA_CONVOLUTIONS(conv2d, false, _xdot)
RVDLA_CONVOLUTIONS(group_conv2d, true, )
RVDLA_CONVOLUTIONS(group_conv2d, true, _xdot)
RVDLA_FULLY_CONNECTED()
RVDLA_FULLY_CONNECTED(_xdot)
