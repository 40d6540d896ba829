/* Transposed convolution, as a gather: each output sums the inputs that reach it. */

#include "kernels/sums.h"
#include "kernels/window.h"

/* The taps that reach an output lie `tap_step` apart, and their inputs `input_step`, going down. */
typedef struct {
  tap_range taps;
  int32_t tap_step;
  int32_t input_step;
} reaching_taps;

static reaching_taps taps_reaching(int32_t padded_output, int32_t kernel, int32_t stride,
                                   int32_t dilation, int32_t size) {
  reaching_taps result = {{0, 0, 0}, 0, 0};
  for (int32_t tap = 0; tap < kernel && tap * dilation <= padded_output; ++tap) {
    const int32_t distance = padded_output - tap * dilation;
    const int32_t position = distance / stride;
    if (position * stride != distance || position >= size) continue;
    if (result.taps.count == 0) result.taps = (tap_range){tap, 0, position};
    if (++result.taps.count != 2) continue;
    result.tap_step = tap - result.taps.first;
    result.input_step = position - result.taps.position;
  }
  return result;
}

static bool spreads_to(uint32_t inputs, uint32_t kernel, uint32_t stride, uint32_t dilation,
                       uint32_t padded) {
  return (uint64_t)(inputs - 1) * stride + (uint64_t)(kernel - 1) * dilation + 1 == padded;
}

RVDLA_SPECIALISED rvdla_status transposed(uint32_t type, const rvdla_tensor* in,
                                          const rvdla_tensor* weights, const rvdla_tensor* bias,
                                          const rvdla_tensor* scales,
                                          const rvdla_window_config* config,
                                          const rvdla_tensor* out) {
  finisher finish;
  RVDLA_CHECK(is_tensor(in, 3, type) && is_tensor(out, 3, type), RVDLA_BAD_TENSOR);
  RVDLA_CHECK(config != NULL && is_window(&config->window), RVDLA_BAD_CONFIG);
  RVDLA_TRY(prepare_finisher(in, weights, bias, scales, config, out, &finish));
  const rvdla_window* w = &config->window;
  RVDLA_CHECK(in->shape[0] == w->input_height && in->shape[1] == w->input_width &&
                  weights->shape[3] == in->shape[2] &&
                  spreads_to(w->input_height, w->kernel_height, w->stride_y, w->dilation_y,
                             out->shape[0] + w->pad_top + w->pad_bottom) &&
                  spreads_to(w->input_width, w->kernel_width, w->stride_x, w->dilation_x,
                             out->shape[1] + w->pad_left + w->pad_right),
              RVDLA_SHAPE_MISMATCH);
  const int32_t size = size_of_type(type);

  for (int32_t y = 0; y < (int32_t)out->shape[0]; ++y) {
    const reaching_taps rows = taps_reaching(y + w->pad_top, w->kernel_height, w->stride_y,
                                             w->dilation_y, w->input_height);
    for (int32_t x = 0; x < (int32_t)out->shape[1]; ++x) {
      const reaching_taps columns = taps_reaching(x + w->pad_left, w->kernel_width, w->stride_x,
                                                  w->dilation_x, w->input_width);
      const rvdla_patch patch = {
          .rows = rows.taps.count,
          .runs = columns.taps.count,
          .length = (int32_t)in->shape[2],
          .input_row_step = size * in->mem_stride[0] * rows.input_step,
          .input_run_step = size * in->mem_stride[1] * columns.input_step,
          .weight_row_step = size * weights->mem_stride[1] * rows.tap_step,
          .weight_run_step = size * weights->mem_stride[2] * columns.tap_step,
          .input_zero_point = in->zero_point,
          .weight_zero_point = weights->zero_point,
      };
      const char* input = pixel_at(in, rows.taps.position, columns.taps.position);
      const char* taps = advanced(
          weights, weights->data,
          rows.taps.first * weights->mem_stride[1] + columns.taps.first * weights->mem_stride[2]);
      char* result = pixel_at(out, y, x);
      for (int32_t i = 0; i < (int32_t)out->shape[2]; ++i, taps += size * weights->mem_stride[0]) {
        store_element(result + i * size,
                      finish_sum(plain_sum(&patch, input, taps, type), i, &finish, type), type);
      }
    }
  }
  return RVDLA_OK;
}

rvdla_status rvdla_krn_transpose_conv2d_nhwc_fx16(const rvdla_tensor* in,
                                                  const rvdla_tensor* weights,
                                                  const rvdla_tensor* bias,
                                                  const rvdla_window_config* config,
                                                  const rvdla_tensor* out) {
  return transposed(RVDLA_TYPE_FX16, in, weights, bias, NULL, config, out);
}

rvdla_status rvdla_krn_transpose_conv2d_nhwc_sa8(
    const rvdla_tensor* in, const rvdla_tensor* weights, const rvdla_tensor* bias,
    const rvdla_tensor* scales, const rvdla_window_config* config, const rvdla_tensor* out) {
  return transposed(RVDLA_TYPE_SA8, in, weights, bias, scales, config, out);
}
