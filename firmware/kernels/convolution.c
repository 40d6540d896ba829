/* Plain and grouped convolution, and fully connected layers, which are 1 x 1 convolutions. */

#include "kernels/sums.h"
#include "kernels/window.h"

typedef struct {
  const rvdla_tensor* in;
  const rvdla_tensor* weights;
  const rvdla_tensor* out;
  const rvdla_summers* summers;
  finisher finish;
  rvdla_patch patch;
  int32_t groups;
  int32_t outputs; /* Of a group. */
  bool blocked;
} convolution;

__attribute__((noinline)) static void finish_sa8(const int32_t* sums, int32_t output, int32_t count,
                                                 const finisher* how, int8_t* results) {
  const finisher copy = *how; /* Bytes may alias anything, so this keeps it in registers. */
  for (int32_t i = 0; i < count; ++i)
    results[i] = (int8_t)finish_sum(sums[i], output + i, &copy, RVDLA_TYPE_SA8);
}

__attribute__((noinline)) static void finish_fx16(const int64_t* sums, int32_t output,
                                                  int32_t count, const finisher* how,
                                                  int16_t* results) {
  const finisher copy = *how;
  for (int32_t i = 0; i < count; ++i)
    results[i] = (int16_t)finish_sum(sums[i], output + i, &copy, RVDLA_TYPE_FX16);
}

__attribute__((noinline)) static void sum_the_rest(const convolution* conv, const char* input,
                                                   const char* weights, int32_t pixel,
                                                   int32_t first, int32_t end, rvdla_sums* sums) {
  const rvdla_patch* patch = &conv->patch;
  input += pixel * patch->pixel_step;
  for (int32_t i = first; i < end; ++i) {
    const char* own = weights + i * patch->output_step;
    if (conv->in->element_type == RVDLA_TYPE_SA8) {
      sums->narrow[pixel][i] = (int32_t)plain_sum(patch, input, own, RVDLA_TYPE_SA8);
    } else {
      sums->wide[pixel][i] = plain_sum(patch, input, own, RVDLA_TYPE_FX16);
    }
  }
}

/* All the channels of one output pixel, or of two whose patches have the same shape. */
static void convolve_pixels(const convolution* conv, const char* input, const char* weights,
                            int32_t pixels, char* result) {
  const rvdla_patch* patch = &conv->patch;
  const bool narrow = conv->in->element_type == RVDLA_TYPE_SA8;
  rvdla_sums sums;
  for (int32_t group = 0, output = 0; group < conv->groups; ++group) {
    for (int32_t left = conv->outputs; left > 0;) {
      const int32_t count = left < CHUNK_OUTPUTS ? left : CHUNK_OUTPUTS;
      const int32_t in_blocks = conv->blocked ? count & -BLOCK_OUTPUTS : 0;
      const char* chunk = weights + output * patch->output_step;
      if (in_blocks != 0) conv->summers->blocks[pixels - 1](patch, input, chunk, in_blocks, &sums);
      for (int32_t p = 0; p < pixels; ++p) {
        if (in_blocks != count) sum_the_rest(conv, input, chunk, p, in_blocks, count, &sums);
        void* place = advanced(conv->out, result, p * conv->out->mem_stride[1] + output);
        if (narrow) {
          finish_sa8(sums.narrow[p], output, count, &conv->finish, place);
        } else {
          finish_fx16(sums.wide[p], output, count, &conv->finish, place);
        }
      }
      left -= count;
      output += count;
    }
    input = advanced(conv->in, input, (int32_t)conv->weights->shape[3]);
  }
}

static void convolve_image(convolution* conv, const rvdla_window* window) {
  const rvdla_tensor* in = conv->in;
  const rvdla_tensor* weights = conv->weights;
  const int32_t size = (int32_t)rvdla_hlp_element_bytes(in);
  const int32_t inputs = (int32_t)weights->shape[3];
  const int32_t width = (int32_t)conv->out->shape[1];
  rvdla_patch* patch = &conv->patch;
  *patch = (rvdla_patch){
      .input_row_step = size * in->mem_stride[0] * window->dilation_y,
      .input_run_step = size * in->mem_stride[1] * window->dilation_x,
      .weight_row_step = size * weights->mem_stride[1],
      .weight_run_step = size * weights->mem_stride[2],
      .pixel_step = size * in->mem_stride[1] * window->stride_x,
      .output_step = size * weights->mem_stride[0],
      .input_zero_point = in->zero_point,
      .weight_zero_point = weights->zero_point,
  };
  const bool rows_are_runs =
      patch->input_run_step == size * inputs && patch->weight_run_step == size * inputs;

  for (int32_t y = 0; y < (int32_t)conv->out->shape[0]; ++y) {
    const tap_range rows = rows_inside(window, y);
    patch->rows = rows.count;
    for (int32_t x = 0, pixels = 0; x < width; x += pixels) {
      const tap_range columns = columns_inside(window, x);
      const tap_range next = columns_inside(window, x + 1);
      pixels = x + 1 < width && next.first == columns.first && next.count == columns.count ? 2 : 1;
      patch->runs = rows_are_runs ? 1 : columns.count;
      patch->length = rows_are_runs ? columns.count * inputs : inputs;
      convolve_pixels(conv, pixel_at(in, rows.position, columns.position),
                      (const char*)weights->data + rows.first * patch->weight_row_step +
                          columns.first * patch->weight_run_step,
                      pixels, pixel_at(conv->out, y, x));
    }
  }
}

static rvdla_status convolve(uint32_t type, const rvdla_summers* summers, bool grouped,
                             const rvdla_tensor* in, const rvdla_tensor* weights,
                             const rvdla_tensor* bias, const rvdla_tensor* scales,
                             const rvdla_window_config* config, const rvdla_tensor* out) {
  convolution conv = {.in = in, .weights = weights, .out = out, .summers = summers};
  RVDLA_CHECK(config != NULL, RVDLA_BAD_CONFIG);
  RVDLA_TRY(check_window(in, &config->window, out, type));
  RVDLA_TRY(prepare_finisher(in, weights, bias, scales, config, out, &conv.finish));
  const uint32_t groups = grouped ? in->shape[2] / weights->shape[3] : 1;
  RVDLA_CHECK(groups * weights->shape[3] == in->shape[2] && out->shape[2] % groups == 0,
              RVDLA_SHAPE_MISMATCH);
  conv.groups = (int32_t)groups;
  conv.outputs = (int32_t)(out->shape[2] / groups);
  conv.blocked = weights->zero_point == 0 &&
                 weights->shape[1] * weights->shape[2] * weights->shape[3] <= MAX_BLOCK_TERMS;
  convolve_image(&conv, &config->window);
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

static rvdla_status connect_fully(uint32_t type, const rvdla_summers* summers,
                                  const rvdla_tensor* in, const rvdla_tensor* weights,
                                  const rvdla_tensor* bias, const rvdla_tensor* scales,
                                  const rvdla_range* range, const rvdla_tensor* out) {
  RVDLA_CHECK(is_tensor(in, 2, type) && is_tensor(weights, 2, type) && is_tensor(out, 2, type) &&
                  in->shape[0] <= UINT16_MAX,
              RVDLA_BAD_TENSOR);
  RVDLA_CHECK(range != NULL, RVDLA_BAD_CONFIG);
  const rvdla_window_config config = {{1, (uint16_t)in->shape[0], 1, 1, 1, 1, 1, 1, 0, 0, 0, 0},
                                      *range};
  const rvdla_tensor views[] = {matrix_as_image(in, 0, 1), matrix_as_image(weights, 1, 2),
                                matrix_as_image(out, 0, 1)};
  return convolve(type, summers, false, &views[0], &views[1], bias, scales, &config, &views[2]);
}

#define RVDLA_CONVOLUTIONS(name, grouped, variant)                                              \
  rvdla_status rvdla_krn_##name##_nhwc_fx16##variant(                                           \
      const rvdla_tensor* in, const rvdla_tensor* weights, const rvdla_tensor* bias,            \
      const rvdla_window_config* config, const rvdla_tensor* out) {                             \
    return convolve(RVDLA_TYPE_FX16, &rvdla_summers_fx16##variant, grouped, in, weights, bias,  \
                    NULL, config, out);                                                         \
  }                                                                                             \
  rvdla_status rvdla_krn_##name##_nhwc_sa8##variant(                                            \
      const rvdla_tensor* in, const rvdla_tensor* weights, const rvdla_tensor* bias,            \
      const rvdla_tensor* scales, const rvdla_window_config* config, const rvdla_tensor* out) { \
    return convolve(RVDLA_TYPE_SA8, &rvdla_summers_sa8##variant, grouped, in, weights, bias,    \
                    scales, config, out);                                                       \
  }

#define RVDLA_FULLY_CONNECTED(variant)                                                           \
  rvdla_status rvdla_krn_fully_connected_fx16##variant(                                          \
      const rvdla_tensor* in, const rvdla_tensor* weights, const rvdla_tensor* bias,             \
      const rvdla_range* range, const rvdla_tensor* out) {                                       \
    return connect_fully(RVDLA_TYPE_FX16, &rvdla_summers_fx16##variant, in, weights, bias, NULL, \
                         range, out);                                                            \
  }                                                                                              \
  rvdla_status rvdla_krn_fully_connected_sa8##variant(                                           \
      const rvdla_tensor* in, const rvdla_tensor* weights, const rvdla_tensor* bias,             \
      const rvdla_tensor* scales, const rvdla_range* range, const rvdla_tensor* out) {           \
    return connect_fully(RVDLA_TYPE_SA8, &rvdla_summers_sa8##variant, in, weights, bias, scales, \
                         range, out);                                                            \
  }

RVDLA_CONVOLUTIONS(conv2d, false, )
RVDLA_CONVOLUTIONS(conv2d, false, _xdot)
RVDLA_CONVOLUTIONS(group_conv2d, true, )
RVDLA_CONVOLUTIONS(group_conv2d, true, _xdot)
RVDLA_FULLY_CONNECTED()
RVDLA_FULLY_CONNECTED(_xdot)
